package cluster

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// UntilSignal returns a context that ends when the program is told to stop, or
// loses its terminal. Until release is called the program survives that loss, so
// that gc can put back what it has deleted. A second interrupt still ends it.
func UntilSignal(parent context.Context) (ctx context.Context, release func()) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	// A closed terminal sends several hangups, and breaks the pipes that we write to.
	survived := make(chan os.Signal, 1)
	signal.Notify(survived, syscall.SIGHUP, syscall.SIGPIPE)

	ctx, stop := signal.NotifyContext(parent, signals...)
	context.AfterFunc(ctx, stop)
	return ctx, func() {
		stop()
		signal.Stop(survived)
	}
}
