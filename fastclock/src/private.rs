//! Output files that hold operators' words.

use std::fs::{File, OpenOptions, Permissions};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;

use anyhow::{Context, Result};

const MODE: u32 = 0o600;

/// Empty, and closed to other accounts even if it was there before.
pub fn create(path: &Path) -> Result<File> {
    let open = || {
        let file = OpenOptions::new().write(true).create(true).truncate(true).mode(MODE).open(path)?;
        if file.metadata()?.is_file() {
            file.set_permissions(Permissions::from_mode(MODE))?;
        }
        std::io::Result::Ok(file)
    };
    open().with_context(|| format!("cannot write {}", path.display()))
}
