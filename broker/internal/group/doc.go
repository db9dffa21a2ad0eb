// Package group coordinates consumer groups as Kafka 4 does, with its states,
// fencing and error codes. Refusals wrap values of franz-go's kerr package.
//
// # The classic protocol
//
// The members assign partitions themselves, and the coordinator is a barrier:
//
//	Empty ──join──▶ PreparingRebalance ──all joined──▶ CompletingRebalance
//	                        ▲                                │ the leader syncs
//	                        └──join, leave or timeout─── Stable
//
// [Coordinator.Join] parks until every member has joined, and
// [Coordinator.Sync] until the leader has sent the assignment. What they carry
// is opaque, except that the assignment of a "consumer" group is checked for
// two spellings of one topic.
//
// # The modern protocol
//
// Under KIP-848, which Kafka calls the "consumer" protocol, the coordinator
// assigns. A change of members, subscriptions or topics raises the group's
// epoch and yields a new target. Each member then moves towards its target at
// its own pace, through [Coordinator.Reconcile]: it first gives up what it must,
// then takes the new epoch, and receives each new partition once its previous
// owner has let go.
//
// A classic group turns modern when a modern member joins it, and turns back
// when the last one leaves. In between, its classic members are served from the
// coordinator's assignment.
//
// # State, time and locks
//
// Membership lives only in memory, within fixed budgets; cursors are kept
// elsewhere. Timeouts are runtime timers, so nothing runs for an idle group and
// testing/synctest can simulate them. One mutex guards all groups. It is held
// while a [Catalog] or a callback runs, so those must not call back, and it is
// never held by a parked request.
package group
