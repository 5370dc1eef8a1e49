//! The task queue and the activity log of rooroo.
