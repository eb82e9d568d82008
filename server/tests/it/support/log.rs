use std::io;
use std::sync::{Mutex, Once};

static WRITTEN: Mutex<Vec<u8>> = Mutex::new(Vec::new());

/// The warnings and errors of the whole process. A test finds its own by a key that only it uses.
pub struct Log;

impl Log {
    /// Call this before the lines are written.
    pub fn capture() -> Self {
        static STARTED: Once = Once::new();
        STARTED.call_once(|| {
            let log = tracing_subscriber::fmt().with_max_level(tracing::Level::WARN);
            log.with_ansi(false).with_writer(|| Self).init();
        });
        Self
    }

    pub fn lines_with(&self, part: &str) -> Vec<String> {
        let all = String::from_utf8(WRITTEN.lock().unwrap().clone()).unwrap();
        all.lines().filter(|line| line.contains(part)).map(str::to_owned).collect()
    }
}

impl io::Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        WRITTEN.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
