// Package host holds the rules for running the engine inside a Kubernetes controller. The operator and the cloud
// controller managers differ in what they turn into roots and in what they write back. Everything else is here.
//
// A controller's life, with the type that serves each step:
//
//  1. It reads its [Settings] and takes its Lease. A [LeaseGuard] stops cloud writes once the Lease may be lost.
//  2. It logs in. [LoginBackoff] spaces out the attempts, because a cloud may lock the account.
//  3. It starts a [Loop] on the session. The loop is restarted after a panic, and replaced when credentials change.
//  4. It adds a finalizer to each object, and only then gives the loop its root. A [Tracker] for each object tells
//     drift from an edit.
//  5. It writes status through a [Queue], and records each change to the cloud in [Events]. [Notices] keeps a
//     lasting problem from being reported on every pass.
//
// A dry run skips the Lease and every write. It logs through a [DryRunLog], or prints one [Preview] and exits.
//
// # Creates with no clear answer
//
// A create that timed out may still have worked, and its resource may take a while to show in a list. A loop
// remembers such a create and does not repeat it during the creation grace period. That memory is lost when an
// object changes hands, so the next owner must be told to wait: by [Loop.Succeed] when a loop is replaced, by
// [Tracker.AwaitCreate] when one object moves between loops, and by [Tracker.AwaitEarlierProcess] after a restart.
package host
