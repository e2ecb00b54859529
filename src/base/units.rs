//! Whole-number units, as types: seconds, replicas and milli-units meet in one formula.

use std::{fmt, iter, ops};

macro_rules! unit {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
        pub struct $name(pub i64);

        impl $name {
            pub const ZERO: Self = Self(0);

            #[inline]
            pub fn as_f64(self) -> f64 {
                self.0 as f64
            }
        }

        impl ops::Add for $name {
            type Output = Self;
            #[inline]
            fn add(self, other: Self) -> Self {
                Self(self.0 + other.0)
            }
        }

        impl ops::Sub for $name {
            type Output = Self;
            #[inline]
            fn sub(self, other: Self) -> Self {
                Self(self.0 - other.0)
            }
        }

        impl ops::AddAssign for $name {
            #[inline]
            fn add_assign(&mut self, other: Self) {
                self.0 += other.0;
            }
        }

        impl ops::SubAssign for $name {
            #[inline]
            fn sub_assign(&mut self, other: Self) {
                self.0 -= other.0;
            }
        }

        impl iter::Sum for $name {
            #[inline]
            fn sum<I: Iterator<Item = Self>>(items: I) -> Self {
                Self(items.map(|item| item.0).sum())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

unit! {
    /// A duration, or an instant as the time elapsed since the start of a run.
    Seconds
}
unit! {
    /// A number of pods.
    Replicas
}
unit! {
    /// Thousandths of a core, a byte or a custom metric's unit: what the controller computes in.
    Milli
}
unit! {
    /// A signal's value in its [`Unit`].
    Amount
}

impl Seconds {
    pub const HOUR: Self = Self(3600);
    pub const DAY: Self = Self(86_400);
    /// Earlier than any window reaches, and far from overflow.
    pub const LONG_AGO: Self = Self(-(1 << 50));
    /// Later than any run ends, and far from overflow.
    pub const NEVER: Self = Self(1 << 50);
}

impl Replicas {
    pub const ONE: Self = Self(1);
    /// The API's replica counts are 32-bit.
    pub const MAX: Self = Self(i32::MAX as i64);

    /// Rounds up, saturating. Without SSE4.1 `f64::ceil` is a library call, which this avoids.
    #[inline]
    pub fn ceil(value: f64) -> Self {
        let whole = value as i32;
        let has_fraction = f64::from(whole) < value;
        Self(i64::from(whole.saturating_add(i32::from(has_fraction))))
    }
}

impl Amount {
    /// Whole numbers are exact in `f64` up to here, and a thousand times as much still fits 64
    /// bits.
    pub const MAX: Self = Self(1 << 53);

    /// One pod's part when `pods` split this evenly, rounded up; nothing without pods.
    #[inline]
    pub fn share(self, pods: Replicas) -> Self {
        if pods.0 > 0 {
            Self((self.0 as u64).div_ceil(pods.0 as u64) as i64)
        } else {
            Self::ZERO
        }
    }

    #[inline]
    pub fn times(self, pods: Replicas) -> Self {
        Self(self.0.saturating_mul(pods.0))
    }

    /// The fewest pods that hold this much at `per_pod` each.
    pub fn pods_at(self, per_pod: Amount) -> Replicas {
        let pods = (self.0 as u64).div_ceil(per_pod.0.max(1) as u64);
        Replicas(pods as i64).min(Replicas::MAX)
    }

    /// Multiplies and rounds, within the range of an amount.
    #[inline]
    pub fn scaled(self, factor: f64) -> Self {
        Self(((self.as_f64() * factor + 0.5) as i64).clamp(0, Self::MAX.0))
    }
}

/// What one [`Amount`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub enum Unit {
    Millicores,
    Bytes,
    MilliUnits,
}

impl Unit {
    /// Amounts in one core, one byte or one of a custom metric.
    #[inline]
    pub fn per_one(self) -> i64 {
        if self == Unit::Bytes { 1 } else { 1000 }
    }

    #[inline]
    pub fn milli(self, amount: Amount) -> Milli {
        if self == Unit::Bytes {
            Milli(amount.0.saturating_mul(1000))
        } else {
            Milli(amount.0)
        }
    }

    /// Rounds up to a whole amount, no larger than [`Amount::MAX`].
    pub fn amount(self, milli: Milli) -> Amount {
        let milli_per_amount = 1000 / self.per_one() as u64;
        let amount = (milli.0.max(0) as u64).div_ceil(milli_per_amount);
        Amount(amount as i64).min(Amount::MAX)
    }

    /// In cores, bytes or the metric's own unit.
    pub fn value(self, amount: Amount) -> f64 {
        amount.as_f64() / self.per_one() as f64
    }
}
