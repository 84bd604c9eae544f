package client

import (
	"context"
	"time"

	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"

	"plumb.dev/plumb/internal/engine"
)

const (
	// pollSeconds is short enough for the proxies and firewalls that drop a silent connection.
	pollSeconds = 50
	// pageSize bounds the memory and the time that one answer takes.
	pageSize = 100

	// A request to end a poll does nothing if it overtakes the poll, so it is repeated. If that does not help either,
	// the poll's connection is taken to be dead.
	cancelPause    = 250 * time.Millisecond
	cancelAttempts = 8
)

// feed is a property collector in vCenter, and the inventory that its updates add up to.
type feed struct {
	session *Session
	// view and collector end with the login that created them.
	view, collector *types.ManagedObjectReference
	login           int
	// inventory is nil while there is no collector to carry on with.
	inventory *Inventory
	version   string
}

// advance brings the inventory up to date. If it may wait, it does so until there is a change or a wake.
func (f *feed) advance(ctx context.Context, mayWait bool, wake <-chan struct{}) (hasChanges bool, err error) {
	if f.inventory != nil && f.login == f.session.soapLogin.count() {
		hasChanges, err = f.follow(ctx, mayWait, wake)
		if !soap.IsSoapFault(err) {
			return hasChanges, Explain(err) // after a lost answer, vCenter can carry on from the same version
		}
	}
	err = f.open(ctx)
	if err == nil {
		_, err = f.follow(ctx, false, nil)
	}
	err = Explain(err)
	if err != nil && engine.ClassOf(err) != engine.Refused && engine.ClassOf(err) != engine.Transient {
		// Neither a collector that is gone nor one that may have been created says anything about a VM.
		err = failure(engine.Transient, "reading the inventory: %v", err)
	}
	return err == nil, err
}

// open starts afresh, with a new collector.
func (f *feed) open(ctx context.Context) error {
	vim := f.session.Vim
	f.discard(ctx)
	view, err := methods.CreateContainerView(ctx, vim, &types.CreateContainerView{
		This:      *vim.ServiceContent.ViewManager,
		Container: vim.ServiceContent.RootFolder,
		Type:      append([]string{"VirtualMachine"}, entityTypes...),
		Recursive: true,
	})
	if err != nil {
		return err
	}
	f.view, f.login = &view.Returnval, f.session.soapLogin.count()
	collector, err := methods.CreatePropertyCollector(ctx, vim, &types.CreatePropertyCollector{This: vim.ServiceContent.PropertyCollector})
	if err != nil {
		return err
	}
	f.collector = &collector.Returnval
	if _, err := methods.CreateFilter(ctx, vim, &types.CreateFilter{This: *f.collector, Spec: filterOn(*f.view)}); err != nil {
		return err
	}
	f.inventory = newInventory()
	return nil
}

// discard frees what it can. The rest ends with the session.
func (f *feed) discard(ctx context.Context) {
	if f.login == f.session.soapLogin.count() {
		if f.collector != nil {
			_, _ = methods.DestroyPropertyCollector(ctx, f.session.direct, &types.DestroyPropertyCollector{This: *f.collector})
		}
		if f.view != nil {
			_, _ = methods.DestroyView(ctx, f.session.direct, &types.DestroyView{This: *f.view})
		}
	}
	*f = feed{session: f.session}
}

// cancelPoll ends a poll that the client has left, which would otherwise keep one of vCenter's threads.
func (f *feed) cancelPoll(ctx context.Context) {
	if f.collector != nil && f.login == f.session.soapLogin.count() {
		_, _ = methods.CancelWaitForUpdates(ctx, f.session.direct, &types.CancelWaitForUpdates{This: *f.collector})
	}
}

// follow takes in one set of updates, page by page.
func (f *feed) follow(ctx context.Context, mayWait bool, wake <-chan struct{}) (hasChanges bool, err error) {
	for page := 0; ; page++ {
		var set *types.UpdateSet
		if mayWait && page == 0 {
			set, err = f.poll(ctx, wake)
		} else {
			set, err = f.fetch(ctx, 0)
		}
		if err != nil && page > 0 {
			f.inventory = nil // vCenter cannot go back to the middle of a set
		}
		if err != nil || set == nil {
			return hasChanges, err
		}
		next, changed := f.inventory.after(set)
		f.inventory, f.version, hasChanges = next, set.Version, hasChanges || changed
		if set.Truncated == nil || !*set.Truncated {
			return hasChanges, nil
		}
	}
}

func (f *feed) fetch(ctx context.Context, waitSeconds int32) (*types.UpdateSet, error) {
	answer, err := methods.WaitForUpdatesEx(ctx, f.session.Vim, &types.WaitForUpdatesEx{
		This:    *f.collector,
		Version: f.version,
		Options: &types.WaitOptions{MaxWaitSeconds: &waitSeconds, MaxObjectUpdates: pageSize},
	})
	if err != nil {
		return nil, err
	}
	return answer.Returnval, nil
}

// poll waits for updates. At a wake it has vCenter end the wait, which loses none of them.
func (f *feed) poll(ctx context.Context, wake <-chan struct{}) (set *types.UpdateSet, err error) {
	polling, abandon := context.WithCancel(ctx)
	defer abandon()
	done := make(chan struct{})
	go func() {
		defer close(done)
		set, err = f.fetch(polling, pollSeconds)
		if isCancelledWait(err) {
			err = nil
		}
	}()
	select {
	case <-done:
		return set, err
	case <-wake:
	}
	for range cancelAttempts {
		if _, failed := methods.CancelWaitForUpdates(ctx, f.session.Vim, &types.CancelWaitForUpdates{This: *f.collector}); failed != nil {
			break
		}
		select {
		case <-done:
			return set, err
		case <-time.After(cancelPause):
		}
	}
	abandon()
	<-done
	return set, err
}
