//! Screens and journeys through `update`.
