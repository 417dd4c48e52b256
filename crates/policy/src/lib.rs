//! Turns workloads and policies into rule tables and verdicts.
