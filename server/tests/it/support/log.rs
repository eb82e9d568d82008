use std::io;
use std::sync::{Mutex, Once};

use tracing::Level;
use tracing_subscriber::fmt::writer::MakeWriterExt as _;

static WARNINGS: Mutex<Vec<u8>> = Mutex::new(Vec::new());
static EVERYTHING: Mutex<Vec<u8>> = Mutex::new(Vec::new());

/// The log of the whole process. A test finds its own lines by a key that only it uses.
#[derive(Clone, Copy)]
pub struct Log(&'static Mutex<Vec<u8>>);

impl Log {
    /// Warnings and errors. Call this before the lines are written.
    pub fn capture() -> Self {
        static STARTED: Once = Once::new();
        STARTED.call_once(|| {
            let both = (|| Self(&WARNINGS)).with_max_level(Level::WARN).and(|| Self(&EVERYTHING));
            let log = tracing_subscriber::fmt().with_max_level(Level::TRACE);
            log.with_ansi(false).with_writer(both).init();
        });
        Self(&WARNINGS)
    }

    /// Every level, the libraries' lines included.
    pub fn capture_everything() -> Self {
        Self::capture();
        Self(&EVERYTHING)
    }

    pub fn lines_with(&self, part: &str) -> Vec<String> {
        let all = String::from_utf8(self.0.lock().unwrap().clone()).unwrap();
        all.lines().filter(|line| line.contains(part)).map(str::to_owned).collect()
    }
}

impl io::Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
