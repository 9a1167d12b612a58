//! A confined thread that waits for its supervisor, seen through `/proc`.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

pub struct Caller {
    folder: PathBuf,
    memory: File,
}

impl Caller {
    pub fn new(thread: u32) -> io::Result<Self> {
        let folder = PathBuf::from(format!("/proc/{thread}"));
        let memory = File::options().read(true).write(true).open(folder.join("mem"))?;
        Ok(Self { folder, memory })
    }

    pub fn read<const N: usize>(&self, address: u64) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.memory.read_exact_at(&mut bytes, address).map(|()| bytes)
    }

    pub fn write(&self, address: u64, bytes: &[u8]) -> io::Result<()> {
        self.memory.write_all_at(bytes, address)
    }

    /// The C string at `address`, of at most `longest` bytes.
    pub fn path(&self, address: u64, longest: usize) -> io::Result<PathBuf> {
        let mut bytes = vec![0; longest.min(libc::PATH_MAX as usize)];
        self.memory.read_at(&mut bytes, address)?;
        Ok(OsStr::from_bytes(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into())
    }

    /// A path that leads the supervisor to the caller's open file, or to its working folder.
    pub fn descriptor(&self, number: i32) -> PathBuf {
        match number {
            libc::AT_FDCWD => self.folder.join("cwd"),
            _ => self.folder.join(format!("fd/{number}")),
        }
    }

    /// The same for a `path` that starts from the open folder `base`.
    pub fn resolved(&self, base: i32, path: &Path) -> PathBuf {
        match path.strip_prefix("/proc/self") {
            Ok(own) => self.folder.join(own),
            Err(_) => self.descriptor(base).join(path),
        }
    }

    /// The flags of one of its open files.
    pub fn open_flags(&self, number: i32) -> io::Result<i32> {
        let facts = fs::read_to_string(self.folder.join(format!("fdinfo/{number}")))?;
        let flags = facts.lines().find_map(|line| line.strip_prefix("flags:"));
        i32::from_str_radix(flags.unwrap_or_default().trim(), 8).map_err(io::Error::other)
    }
}
