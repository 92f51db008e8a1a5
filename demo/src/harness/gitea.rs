//! A real Gitea, from `PATH`.

use std::fs;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use super::run;

const NOBODY: u32 = 65534;

const SETTINGS: &str = "\
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[server]
HTTP_ADDR = 127.0.0.1
DOMAIN = 127.0.0.1
DISABLE_SSH = true
OFFLINE_MODE = true
";

/// Sets Gitea up in an empty folder. Gives the command that starts it, and a token of its administrator, `ada`.
pub fn prepare(folder: &Path, port: u16, page_size: usize) -> (Command, String) {
    let settings = folder.join("app.ini");
    fs::write(&settings, format!("{SETTINGS}HTTP_PORT = {port}\n[api]\nMAX_RESPONSE_ITEMS = {page_size}\n")).unwrap();
    // Gitea refuses to run as root.
    let is_root = fs::metadata(&settings).unwrap().uid() == 0;
    if is_root {
        chown(folder, Some(NOBODY), None).and(chown(&settings, Some(NOBODY), None)).unwrap();
    }
    let gitea = |arguments: &str| {
        let mut command = Command::new("gitea");
        command.current_dir(folder).env("HOME", folder).arg("-w").arg(folder).arg("-c").arg(&settings);
        if is_root {
            command.uid(NOBODY).gid(NOBODY).env("USER", "nobody");
        }
        command.args(arguments.split(' '));
        command
    };
    run(&mut gitea("migrate")).exits(0);
    run(&mut gitea("admin user create --username ada --random-password --email ada@example.com --admin --must-change-password=false")).exits(0);
    let output = run(&mut gitea("admin user generate-access-token --username ada --scopes all --raw")).exits(0);
    (gitea("web"), output.stdout.lines().last().unwrap().to_owned())
}
