//! What only Windows can get wrong: files that are open, drives, `.cmd` programs and jobs.

mod files;
mod runs;
