//! Which consumer owns which partitions.

use std::ops::Range;

use crate::base::units::Replicas;

/// The split of Kafka's range assignor: each consumer owns a run of partitions, and where they do
/// not divide evenly, the first consumers own one more.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Assignment {
    fewest_owned: i64,
    /// How many consumers own one more than that.
    with_extra: i64,
}

impl Assignment {
    /// With no consumers, it is the split that the first will find.
    pub fn new(partitions: Replicas, consumers: Replicas) -> Self {
        let owners = consumers.clamp(Replicas::ONE, partitions);
        Self {
            fewest_owned: partitions.0 / owners.0,
            with_extra: partitions.0 % owners.0,
        }
    }

    pub fn most_owned(self) -> i64 {
        self.fewest_owned + i64::from(self.with_extra > 0)
    }

    /// The first partition whose owner has no extra one.
    fn end_of_extras(self) -> i64 {
        self.with_extra * (self.fewest_owned + 1)
    }

    /// Of these partitions, which begin with all of one consumer's: the end of those whose owners
    /// own as many as it does, and none outside them.
    pub fn end_of_equal_owners(self, partitions: Range<i64>) -> i64 {
        let end = self.owned_with(partitions.end).start;
        if partitions.start < self.end_of_extras() {
            end.min(self.end_of_extras())
        } else {
            end
        }
    }

    /// The index of the consumer that owns this partition.
    pub fn owner(self, partition: i64) -> i64 {
        if partition < self.end_of_extras() {
            partition / (self.fewest_owned + 1)
        } else {
            (partition - self.with_extra) / self.fewest_owned
        }
    }

    /// All the partitions of the consumer that owns this one.
    pub fn owned_with(self, partition: i64) -> Range<i64> {
        let first_of = |consumer: i64| consumer * self.fewest_owned + consumer.min(self.with_extra);
        let owner = self.owner(partition);
        first_of(owner)..first_of(owner + 1)
    }
}
