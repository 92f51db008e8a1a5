//! The [`Store`] in a SQLite file, which processes on one machine may share.

use std::error::Error;
use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use rusqlite::{Connection, OpenFlags, OptionalExtension, TransactionBehavior, params};

use super::{Hold, Store};
use crate::private;

const VERSION: i64 = 1;
/// "mcpg", so that another program's database is never taken for a ledger.
const APPLICATION_ID: i64 = 0x6d63_7067;
const TABLES: &str = "
    CREATE TABLE logs (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, length INTEGER NOT NULL, expires INTEGER NOT NULL);
    CREATE INDEX logs_by_expiry ON logs (expires);
    CREATE TABLE records (log INTEGER NOT NULL REFERENCES logs ON DELETE CASCADE, record TEXT NOT NULL);
    CREATE INDEX records_by_log ON records (log);";
/// More than the one log that an append can add, so expired ones never pile up, and few enough to cost nothing.
const PURGED_PER_APPEND: i64 = 8;
const BUSY_TIMEOUT: Duration = Duration::from_secs(15);

type Fallible<T> = Result<T, Box<dyn Error + Send + Sync>>;

pub(super) struct Sqlite(Arc<Database>);

struct Database {
    path: PathBuf,
    connection: Mutex<Option<Connection>>,
}

impl Sqlite {
    pub fn new(path: PathBuf) -> Self {
        Self(Arc::new(Database { path, connection: Mutex::new(None) }))
    }

    /// Runs on a blocking thread, so that waiting for the disk never stalls other calls.
    fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Database) -> Fallible<T> + Send + 'static,
    ) -> BoxFuture<'_, Result<T, String>> {
        let database = self.0.clone();
        async move {
            let result = tokio::task::spawn_blocking(move || work(&database)).await;
            result
                .unwrap_or_else(|panic| Err(panic.into()))
                .map_err(|error| format!("the write ledger at {} cannot be used: {error}", self.0.path.display()))
        }
        .boxed()
    }
}

impl Store for Sqlite {
    fn load<'a>(&'a self, key: &'a str) -> BoxFuture<'a, Result<Vec<String>, String>> {
        let key = key.to_owned();
        self.run(move |database| {
            if !database.path.try_exists()? {
                return Ok(Vec::new());
            }
            database.connected(|connection| {
                let mut select = connection.prepare_cached(
                    "SELECT record FROM records JOIN logs ON log = id WHERE key = ? AND expires > ? ORDER BY records.rowid",
                )?;
                select.query_map(params![key, now_millis()], |row| row.get(0))?.collect()
            })
        })
    }

    fn append<'a>(
        &'a self,
        key: &'a str,
        length: usize,
        records: Vec<String>,
        lifetime: Duration,
    ) -> BoxFuture<'a, Result<bool, String>> {
        let key = key.to_owned();
        self.run(move |database| {
            database.connected(|connection| append(connection, &key, length as i64, &records, lifetime))
        })
    }

    fn hold<'a>(&'a self, run: &'a str) -> BoxFuture<'a, Result<Hold, String>> {
        let path = self.0.run_file(run);
        self.run(move |_| {
            let file = private::append_to(&path)?;
            file.lock()?;
            Ok(Box::new(RunFile { path, _lock: file }) as Hold)
        })
    }

    fn is_held<'a>(&'a self, run: &'a str) -> BoxFuture<'a, Result<bool, String>> {
        let path = self.0.run_file(run);
        self.run(move |_| is_locked(&path))
    }
}

impl Database {
    fn connected<T>(&self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Fallible<T> {
        let mut slot = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        let mut connection = slot.take().map_or_else(|| self.connect(), Ok)?;
        // After an error the connection is dropped, so a ledger that was mended or replaced is opened afresh.
        let value = work(&mut connection)?;
        *slot = Some(connection);
        Ok(value)
    }

    fn connect(&self) -> Fallible<Connection> {
        // The switch to WAL does not wait for other connections, so processes that start together take turns.
        let turn = private::append_to(&self.run_file("open"))?;
        turn.lock()?;
        if !self.path.try_exists()? {
            // SQLite gives its side files the permissions of this one.
            private::append_to(&self.path)?;
        }
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(&self.path, flags)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        let number = |sql| connection.query_row(sql, [], |row| row.get::<_, i64>(0));
        match (number("PRAGMA application_id")?, number("PRAGMA user_version")?) {
            (APPLICATION_ID, VERSION) => {}
            (APPLICATION_ID, other) => return Err(format!("it has format {other}; this server reads {VERSION}").into()),
            _ if number("SELECT count(*) FROM sqlite_schema")? > 0 => {
                return Err("it is another program's database".into());
            }
            _ => {
                private::restrict(&self.path)?;
                connection.execute_batch(&format!(
                    "PRAGMA journal_mode = WAL;
                     BEGIN; {TABLES} PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {VERSION}; COMMIT;"
                ))?;
            }
        }
        connection
            .execute_batch("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = FAST;")?;
        Ok(connection)
    }

    fn run_file(&self, run: &str) -> PathBuf {
        let mut folder = self.path.clone().into_os_string();
        folder.push("-locks");
        Path::new(&folder).join(run)
    }
}

fn append(
    connection: &mut Connection,
    key: &str,
    length: i64,
    records: &[String],
    lifetime: Duration,
) -> rusqlite::Result<bool> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let now = now_millis();
    transaction.prepare_cached("DELETE FROM logs WHERE key = ? AND expires <= ?")?.execute(params![key, now])?;
    let found = transaction.prepare_cached("SELECT length FROM logs WHERE key = ?")?.query_row([key], |row| row.get(0));
    if found.optional()?.unwrap_or(0) != length {
        return Ok(false);
    }
    let log: i64 = transaction
        .prepare_cached(
            "INSERT INTO logs (key, length, expires) VALUES (?1, ?2, ?3)
             ON CONFLICT (key) DO UPDATE SET length = ?2, expires = ?3 RETURNING id",
        )?
        .query_row(params![key, length + records.len() as i64, now + lifetime.as_millis() as i64], |row| row.get(0))?;
    for record in records {
        transaction.prepare_cached("INSERT INTO records VALUES (?, ?)")?.execute(params![log, record])?;
    }
    transaction
        .prepare_cached("DELETE FROM logs WHERE id IN (SELECT id FROM logs WHERE expires <= ? LIMIT ?)")?
        .execute([now, PURGED_PER_APPEND])?;
    transaction.commit()?;
    Ok(true)
}

fn now_millis() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

/// The operating system frees the lock when its process dies, which tells a crash from a slow write at once.
struct RunFile {
    path: PathBuf,
    _lock: File,
}

impl Drop for RunFile {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

fn is_locked(path: &Path) -> Fallible<bool> {
    let file = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
        other => other?,
    };
    match file.try_lock_shared() {
        Err(TryLockError::WouldBlock) => Ok(true),
        Err(TryLockError::Error(error)) => Err(error.into()),
        Ok(()) => {
            let _ = fs::remove_file(path);
            Ok(false)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: Duration = Duration::from_secs(3600);

    #[tokio::test]
    async fn appends_only_at_the_expected_length() {
        let folder = tempfile::tempdir().unwrap();
        let store = Sqlite::new(folder.path().join("ledger.db"));
        assert!(store.load("a").await.unwrap().is_empty());
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0, "reading creates nothing");

        assert!(store.append("a", 0, vec!["1".into(), "2".into()], HOUR).await.unwrap());
        assert!(!store.append("a", 0, vec!["lost".into()], HOUR).await.unwrap());
        assert!(store.append("a", 2, vec!["3".into()], HOUR).await.unwrap());
        assert_eq!(store.load("a").await.unwrap(), ["1", "2", "3"]);
    }

    #[tokio::test]
    async fn an_expired_log_is_gone_and_its_records_are_purged() {
        let folder = tempfile::tempdir().unwrap();
        let store = Sqlite::new(folder.path().join("ledger.db"));
        assert!(store.append("a", 0, vec!["old".into()], Duration::ZERO).await.unwrap());
        assert!(store.load("a").await.unwrap().is_empty());
        assert!(store.append("a", 0, vec!["new".into()], HOUR).await.unwrap());
        assert_eq!(store.load("a").await.unwrap(), ["new"]);
        let count = |connection: &mut Connection| {
            connection.query_row("SELECT count(*) FROM records", [], |row| row.get::<_, i64>(0))
        };
        assert_eq!(store.0.connected(count).unwrap(), 1);
    }

    #[tokio::test]
    async fn refuses_a_later_format_and_a_foreign_database() {
        let folder = tempfile::tempdir().unwrap();
        for (name, sql, reason) in [
            ("later.db", format!("PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = 2"), "has format 2"),
            ("other.db", "CREATE TABLE invoices (id)".into(), "another program's"),
        ] {
            let path = folder.path().join(name);
            Connection::open(&path).unwrap().execute_batch(&sql).unwrap();
            let before = fs::read(&path).unwrap();
            let error = Sqlite::new(path.clone()).append("a", 0, vec!["1".into()], HOUR).await.unwrap_err();
            assert!(error.contains(reason), "{error}");
            assert_eq!(fs::read(&path).unwrap(), before);
        }
    }
}
