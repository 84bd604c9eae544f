package host

// Signal wakes one goroutine. Any number of sends before it wakes count as one.
type Signal chan struct{}

// NewSignal returns a Signal that has not been sent.
func NewSignal() Signal { return make(Signal, 1) }

// Send never blocks.
func (s Signal) Send() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Replace puts a value into a channel with a capacity of one and a single sender, in place of any that is waiting.
func Replace[T any](channel chan T, value T) {
	select {
	case <-channel:
	default:
	}
	channel <- value
}
