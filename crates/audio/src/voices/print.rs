//! What a voice is like, as the encoder gives it.

use ndarray::{Array1, ArrayView1};
use serde::{Deserialize, Serialize};

/// A direction. Only its likeness to another means anything.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Print(Vec<f32>);

impl Print {
    pub(super) fn of(values: &ArrayView1<f32>) -> Self {
        let length = values.dot(values).sqrt().max(f32::MIN_POSITIVE);
        Self(values.iter().map(|value| value / length).collect())
    }

    /// From 0 to 1. Two seconds of one voice have about 0.8, and of two voices about 0.6.
    pub fn likeness(&self, other: &Self) -> f32 {
        self.values().dot(&other.values())
    }

    fn values(&self) -> ArrayView1<'_, f32> {
        ArrayView1::from(&self.0)
    }
}

/// Several prints, added up by their weights.
#[derive(Clone, Debug)]
pub struct Pool {
    sum: Array1<f32>,
    pub weight: f32,
    squared_weights: f32,
}

impl Pool {
    /// `None` with no prints.
    pub fn of<'a>(prints: impl IntoIterator<Item = (&'a Print, f32)>) -> Option<Self> {
        let alone = |(print, weight): (&Print, f32)| Self {
            sum: &print.values() * weight,
            weight,
            squared_weights: weight * weight,
        };
        prints.into_iter().map(alone).reduce(|pool, next| pool.with(&next))
    }

    pub fn with(self, other: &Self) -> Self {
        Self {
            sum: self.sum + &other.sum,
            weight: self.weight + other.weight,
            squared_weights: self.squared_weights + other.squared_weights,
        }
    }

    pub fn print(&self) -> Print {
        Print::of(&self.sum.view())
    }

    /// How much more scattered the two are as one pool than as two. This is Ward's criterion.
    pub fn cost_of_joining(&self, other: &Self) -> f32 {
        let apart = self.sum.iter().zip(&other.sum).map(|(a, b)| (a / self.weight - b / other.weight).powi(2));
        apart.sum::<f32>() * self.weight * other.weight / (self.weight + other.weight)
    }

    /// How alike prints are between the two pools, over how alike they are within each. One voice has about 1,
    /// however few its prints, whereas the likeness of two means falls as they get fewer.
    pub fn sameness(&self, other: &Self) -> f32 {
        self.sum.dot(&other.sum) / (self.weight * other.weight) / (self.own_likeness() * other.own_likeness()).sqrt()
    }

    /// The mean over its pairs of prints. One usual pair is added, so that a lone print has a figure too.
    fn own_likeness(&self) -> f32 {
        const USUAL: f32 = 0.78;
        (self.sum.dot(&self.sum) - self.squared_weights + USUAL) / (self.weight.powi(2) - self.squared_weights + 1.0)
    }
}
