// Package engine keeps a cloud in line with what is wanted of it. It knows no cloud and no Kubernetes client.
//
// This package has the types that kinds and callers see. The work is done in the packages below it, in passes:
//
//	roots ───────────────┐
//	                     ├─ bind ─ diff ─ prune ─ schedule ─ status ─→ plan ─→ writes ─→ cloud
//	cloud ─ reads ─ cache┘                                               └───→ reads
//
// Each pass plans everything afresh. Planning is a pure function of the roots with their consent, the cache, the history
// and the time; only the loop sends requests. To learn the engine, read this page, then package plan from Make, and then
// package loop. Package schedule has the details of the order.
//
// # Packages
//
// Each imports only those that are listed after it.
//
//	loop      drives the passes, sends the requests, and reports
//	plan      runs the stages for each want, in the order of the references
//	schedule  orders the changes, as one graph
//	diff      compares one resource with its want, and asks for consent
//	bind      finds the resource of one want
//	merge     merges the shared lists of one resource
//	stage     defines what each stage is given and what it returns
//	status    turns blockers into a status
//	cache     holds what has been read, and decides when to read
//	history   remembers the loop's own writes
//	retry     paces the tries after a failure
//	engine    this package
//	mark      is the stored format
//
// The scripts in testdata show plans and writes for each feature, on the cloud in memory of package enginetest.
//
// # Glossary
//
// What is in the cloud:
//
//   - A resource is something in a cloud, such as one port.
//   - A [Kind] is a sort of resource, with the code to read, compare and write it. A [Driver] is a Kind with its types erased.
//   - A state is the struct in which a kind compares both sides. Its field table says how each [Field] changes: that is its [Effect].
//   - A scope is a project or folder. A loop has one of its own.
//   - An owner is one installation of Plumb.
//   - A mark, written on a resource, says which owner and which object it belongs to.
//   - A [Stamp] is all that Plumb writes on a resource about itself: the mark, the records, and notes such as a digest.
//   - A shared list is a field that other programs write to as well, such as a port's security groups.
//   - A manager is whoever added an [Entry] to a shared list. A record in the stamp says so.
//   - A foreign entry is one that the resource's own root did not add. A [Policy] keeps or removes it.
//
// What is wanted:
//
//   - An object is something declared, such as a manifest or a Service. A [Key] names it.
//   - A [Root] is an object with all that it expands into. Its [Intent] says whether that is wanted or is to be removed.
//   - A [Want] is one resource that a root asks for. Its spec may have references to other objects.
//   - A deferred reference is not needed to create the resource, only to finish it, so two objects can name each other.
//   - An import is a want that only finds a resource, for others to refer to.
//   - A claim is a want that only keeps entries in the shared lists of someone else's resource.
//   - A member is one of a root's like parts, such as a server with its port. It is out of service while its
//     server is absent, stopped or not ready.
//   - To adopt a resource is to write the mark on one that exists. To release it is to remove the mark and leave it.
//   - To prune a resource is to delete it because it is no longer declared.
//   - A leftover has the owner's mark, for a root that the loop has not been given. It is left alone.
//   - A duplicate is a second resource with the same mark, as two runs at once can create.
//
// What is done about it:
//
//   - The cache is what has been read. A resync lists each kind that is in use again.
//   - The history is what the loop remembers of its own writes.
//   - To bind a want is to find its resource. The answer is present, absent or unknown.
//   - A [Change] is what one want or resource needs, and a [Plan] holds them all. A task is a change while it is worked out.
//   - A step is the next single write towards a change.
//   - An [Impact] is something that a change destroys, detaches, interrupts or opens. A cascade is one that destroys another resource.
//   - An [Act] is the smallest part of a change that can be agreed to. A root's [Consent] says yes or no to each.
//   - Approval is consent to an act that has a risk, which automatic repair never gives.
//   - A blocker is one reason why a change is not finished. A [Status] sums them up.
//   - A change is progressing if its status is Due, Working or Waiting, and stuck if it is neither that nor Settled.
//
// # One port, from manifest to status
//
// Suppose that this is declared, beside a Network named shop that does not exist yet either:
//
//	kind: Port
//	metadata: {name: web}
//	spec: {resource: {networkRef: shop}}
//
// The caller expands it into a root with one want, and gives that to the loop's Set.
//
// Pass 1. To bind the want, the plan asks the cache for the port with its mark. No port has been listed, so the answer
// is unknown. That is a blocker, and the status is [Working]: "reading the cloud". With the answer comes the read
// that would settle it, and the loop starts that list.
//
// Pass 2. The list has no port with the mark, and none with the name web, so the port is absent. The kind's Desired
// turns the spec into a state, and asks the [Resolver] for the network. That plans the network first: it is to be created,
// so its [Ref] is pending, and the port needs it. Package diff finds that the port's change is a create, and has consent.
// Package schedule adds an edge from the port to the network. The network is [Due], and the loop sends its create.
// The port is [Waiting]: "waiting for Network/shop".
//
// Pass 3. The network has been created and read again, so the reference has an id and there is no edge. The port is Due.
// The loop calls the kind's Create, which sends the stamp in the same request, and notes the write in the history.
// While that is under way, the port is Working: "writing". Afterwards its copy in the cache is stale,
// and nothing is written to it until a read that began after the write has come in.
//
// Pass 4. The port is bound by its mark, and no field differs. It has no blocker and no step, so it is [Settled].
// The loop gives the caller a [Report], from which that derives the object's conditions. If someone later renames
// the port, the next resync shows it, and the change becomes an update.
//
// # Why a change has its status
//
// Each stage returns blockers, and none chooses a status. A change reports its first blocker in this order.
// Package status has the full list of causes, and the one function that applies it.
//
//	The blocker                                                   Found by              Status
//	1. It names an undeclared or deleted object                   plan                  Blocked
//	2. Its spec cannot work                                       plan, bind            Invalid
//	3. A read that it needs keeps failing, or has yet to come in  any stage             Unknown, Working
//	4. Its spec lacks an input, such as a secret                  plan                  Blocked
//	5. The resource is kept, or others still name it              plan, diff, schedule  Blocked
//	6. Something outside the plan is in the way, or leaving       schedule              Blocked, Working
//	7. The resource is stale, broken or busy, or a write is       schedule              Working, Failing
//	   under way or has just failed
//	8. The step lacks consent                                     schedule              Held
//	9. An edge leads to a change that is stuck, or progressing    schedule              Blocked, Waiting
//	10. A delete awaits one last read                             schedule              Working
//
// With no blocker, a change is Due if it has a step, and Settled if not. So Waiting always means an edge, and the
// reason names its other end. A change that lacks consent is Held, even if it also depends on one that is stuck. But
// if a reference has no answer, there is nothing to compare or to agree to, and only the edges count.
//
// # What goes first
//
// Whenever one change has to go before another, that is an edge of the graph in package schedule. These functions add them:
//
//   - followReferences: a change waits for an object that its spec names, if that is absent, being replaced, being adopted,
//     not ready, or has an update with impacts. Package plan decides which, in references.go.
//   - deleteUsersFirst: a delete waits for whatever still uses the resource, by the links in [Observed.Uses].
//   - orderReplacements: a replacement deletes first and creates afterwards, so for the delete the references are reversed.
//     Its users detach it, or are deleted for their own replacement. They come back once the new resource exists.
//   - limitDisruption: a member's replacement or disruptive update waits for the member before it, and for any that is out of service.
//   - preventCascades: a step waits until the plan has deleted what it would destroy as a side effect.
//   - pruneTogether: pruned resources wait while one of them lacks approval.
//   - attachOnlyWhatIsFree and holdForAttachments: an attachment waits for the delete of the resource that has it,
//     and what relies on an attachment waits while that is held.
//   - updateBeforeDetaching: a detachment waits for the update of what it detaches.
//   - orderKinds: "waiting for each Subnet". With [Resolver.After], a create or update waits while any create or update of that
//     kind in the plan is progressing. A stuck one is ignored, unless it is a create that names the same object as this create,
//     such as their network; [Resolver.CreateAfterRelated] looks one reference further on each side.
//     With [Traits.DeleteAfter], a delete waits while any write of that kind is under way.
//
// The rules run in a fixed order, and a later one skips a change for which an earlier one has found a blocker.
//
// Most new orderings need no new rule: the kind names an object through its [Resolver], reports a link in Observed.Uses,
// or uses After or DeleteAfter. For any other, write a func(*graph) that calls addEdge on the vertex that has to wait,
// and list it in the rules at the top of schedule/schedule.go. It can go by a kind's [Traits] and fields, but not by its name.
// Choose the edge yieldsTo if the other change may in turn wait for this one. Then add a script to testdata, and a line above.
//
// # What always holds
//
//   - Reading cannot see the spec. A kind's List and Get have no parameter that could carry it.
//   - Unknown never leads to a write. Absent takes a complete list, and for a resource that was known, the service's
//     own not-found answer.
//   - The cloud is the only state. The history can delay a write, but never stands in for consent or for a mark.
//   - A write never waits. What takes time in the cloud is a later pass's business.
//   - Nothing is deleted unless its mark names a root or a want that the loop was given.
package engine
