//! JSON Lines, as language models write them.
