//! Keeps the latest of a line of rotated refresh tokens, for restarts and for other processes of the same server.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};
use url::Url;

use crate::private;

const LOCK_POLL: Duration = Duration::from_millis(20);

pub(super) struct TokenFile {
    path: PathBuf,
    /// Held until this is dropped. Endpoints revoke the whole line when two processes spend one token.
    _lock: Option<File>,
}

impl TokenFile {
    /// The file is named after the configured token, so configuring another starts a new line.
    pub async fn lock(state_folder: &Path, token_url: &Url, configured: &SecretString) -> Self {
        let hash = Sha256::new().chain_update(token_url.as_str()).chain_update(configured.expose_secret()).finalize();
        let path = state_folder.join("refresh-tokens").join(BASE64_URL_SAFE_NO_PAD.encode(&hash[..18]));
        // A folder that cannot be written is reported when there is something to save.
        let lock = private::append_to(&path.with_extension("lock")).ok();
        while let Some(Err(TryLockError::WouldBlock)) = lock.as_ref().map(File::try_lock) {
            tokio::time::sleep(LOCK_POLL).await;
        }
        Self { path, _lock: lock }
    }

    pub fn read(&self) -> Option<SecretString> {
        fs::read_to_string(&self.path).ok().filter(|token| !token.is_empty()).map(SecretString::from)
    }

    /// Whether it worked. A failure goes to the log, since the call itself can go on.
    pub fn save(&self, token: &str) -> bool {
        let draft = self.path.with_extension("new");
        let saved = private::append_to(&draft).and_then(|mut file| {
            file.set_len(0)?;
            file.write_all(token.as_bytes())?;
            file.sync_all()?;
            fs::rename(&draft, &self.path)
        });
        if let Err(error) = &saved {
            let path = self.path.display();
            eprintln!("warning: a rotated refresh token will not survive a restart: cannot write {path}: {error}");
        }
        saved.is_ok()
    }
}
