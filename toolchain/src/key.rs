//! Cache keys: digests of everything that affects a compiler's result.

use std::fs::{self, File};
use std::hash::{Hash, Hasher};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::LazyLock;

use sha2::{Digest, Sha256};

/// A sequence of facts about one compilation. Different sequences give different names.
#[derive(Clone)]
pub struct Key(Sha256);

impl Key {
    pub fn new(purpose: &str) -> Self {
        Self(Sha256::new()).with(purpose)
    }

    pub fn with(mut self, fact: impl AsRef<[u8]>) -> Self {
        let fact = fact.as_ref();
        self.0.update(fact.len().to_le_bytes());
        self.0.update(fact);
        self
    }

    pub fn with_all(self, facts: impl ExactSizeIterator<Item = impl AsRef<[u8]>>) -> Self {
        let key = self.with(facts.len().to_le_bytes());
        facts.fold(key, Self::with)
    }

    pub fn with_value(self, value: &impl Hash) -> Self {
        let mut bytes = Bytes(Vec::new());
        value.hash(&mut bytes);
        self.with(bytes.0)
    }

    /// Adds the identity of an installed tool, which an upgrade changes, without reading or running it.
    pub fn with_tool(self, path: &Path) -> Self {
        let target = fs::canonicalize(path).unwrap_or_default();
        let stamp = fs::metadata(path).map(|file| format!("{} {}.{}", file.len(), file.mtime(), file.mtime_nsec()));
        self.with(target.as_os_str().as_encoded_bytes()).with(stamp.unwrap_or_default())
    }

    /// Adds what `-march=native` depends on, since machines may share a home folder.
    pub(super) fn with_processor(self) -> Self {
        static PROCESSOR: LazyLock<String> = LazyLock::new(|| {
            File::open("/proc/cpuinfo").map(|file| first_processor(BufReader::new(file))).unwrap_or_default()
        });
        self.with(std::env::consts::ARCH).with(std::env::consts::OS).with(&*PROCESSOR)
    }

    pub(super) fn digest(self) -> [u8; 32] {
        self.0.finalize().into()
    }
}

/// All that a value gives a hasher.
struct Bytes(Vec<u8>);

impl Hasher for Bytes {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("a key digests the bytes itself")
    }
}

/// The model and features of the first processor in `/proc/cpuinfo`, less what varies, such as its clock.
pub(super) fn first_processor(cpuinfo: impl BufRead) -> String {
    const FIELDS: [&str; 9] =
        ["vendor_id", "cpu family", "model", "stepping", "cache size", "flags", "Features", "CPU ", "isa"];
    let lines = cpuinfo.lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    lines.filter(|line| FIELDS.iter().any(|field| line.starts_with(field))).collect()
}
