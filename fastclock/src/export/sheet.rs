//! One file of an export, with a count of what was left out of it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::Result;
use isosceles_shared::counted;
use serde_json::Value;

/// Why an example or a pair is left out.
pub type Gap = &'static str;
pub type Row = Result<Value, Gap>;

pub struct Sheet {
    path: PathBuf,
    file: BufWriter<File>,
    rows: usize,
    gaps: BTreeMap<Gap, usize>,
}

impl Sheet {
    pub fn create(path: PathBuf) -> Result<Self> {
        Ok(Self { file: BufWriter::new(crate::private::create(&path)?), path, rows: 0, gaps: BTreeMap::new() })
    }

    pub fn add(&mut self, row: Row) -> Result<()> {
        match row {
            Ok(row) => self.rows += writeln!(self.file, "{row}").map(|()| 1)?,
            Err(gap) => *self.gaps.entry(gap).or_default() += 1,
        }
        Ok(())
    }

    pub fn close(mut self, noun: &str, out: &mut impl Write) -> Result<()> {
        self.file.flush()?;
        writeln!(out, "{}: {}", self.path.display(), counted(self.rows, noun))?;
        Ok(self.gaps.iter().try_for_each(|(gap, count)| writeln!(out, "  {count} left out: {gap}"))?)
    }
}
