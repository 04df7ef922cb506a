//! A file per platform whose exports open unchanged.
