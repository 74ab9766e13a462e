package kv

import (
	"context"
	"errors"
	"io"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// resendPause spaces the attempts to reach a slot's master.
	resendPause = 20 * time.Millisecond
	// markerLifetime only has to outlast the WAIT that follows the marker.
	markerLifetime = time.Minute
)

var errUnconfirmed = errors.New("no replica confirmed the write in time")

// replicator sends the batches whose outcome must survive a failover.
//
// WAIT vouches only for its own connection, and blocks it. So each master has one lane beside the
// batcher's, which sends all that has queued and then waits once: however many callers there are and
// however slow the replica, that takes one connection. One replica is enough, since Sentinel and
// Cluster promote the one that is furthest ahead.
type replicator struct {
	client  redis.UniversalClient
	timeout time.Duration
	closed  <-chan struct{}

	mu sync.Mutex
	// queues has an entry for each master whose lane is running.
	queues map[*redis.Client][]*replicatedJob
}

type replicatedJob struct {
	cmds     []redis.Cmder
	deadline time.Time
	// done gets nil, or why the replies cannot be relied on.
	done chan error
}

func newReplicator(b *batcher) *replicator {
	return &replicator{client: b.client, timeout: b.timeout, closed: b.closed, queues: map[*redis.Client][]*replicatedJob{}}
}

// send is batcher.send, but returns only once each master's replica, if it has one, has all that the commands saw or did.
func (r *replicator) send(ctx context.Context, cmds []redis.Cmder) error {
	ctx, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	for {
		again, err := r.attempt(ctx, cmds)
		if len(again) == 0 {
			return err
		}
		if cluster, ok := r.client.(*redis.ClusterClient); ok {
			cluster.ReloadState(ctx)
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(resendPause):
			cmds = again
		}
	}
}

// attempt returns the commands that are worth sending again, and why.
func (r *replicator) attempt(ctx context.Context, cmds []redis.Cmder) (again []redis.Cmder, failure error) {
	deadline, _ := ctx.Deadline()
	jobs := map[*redis.Client]*replicatedJob{}
	for _, cmd := range cmds {
		master, err := r.masterOf(ctx, cmd)
		if err != nil {
			return cmds, classify(err)
		}
		if jobs[master] == nil {
			jobs[master] = &replicatedJob{deadline: deadline, done: make(chan error, 1)}
		}
		cmd.SetErr(nil)
		jobs[master].cmds = append(jobs[master].cmds, cmd)
	}
	for master, j := range jobs {
		r.submit(master, j)
	}
	for _, j := range jobs {
		select {
		case <-ctx.Done():
			return nil, classify(ctx.Err())
		case <-r.closed:
			return nil, classify(redis.ErrClosed)
		case err := <-j.done:
			if err == nil {
				continue
			}
			if failure = classify(err); !misdirected(err) {
				return nil, failure
			}
			again = append(again, j.cmds...)
		}
	}
	return again, failure
}

func (r *replicator) masterOf(ctx context.Context, cmd redis.Cmder) (*redis.Client, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if cluster, ok := r.client.(*redis.ClusterClient); ok {
		return cluster.MasterForKey(ctx, firstKey(cmd))
	}
	return r.client.(*redis.Client), nil // the driver has no third kind that connect opens
}

func (r *replicator) submit(master *redis.Client, j *replicatedJob) {
	r.mu.Lock()
	defer r.mu.Unlock()
	queue, running := r.queues[master]
	r.queues[master] = append(queue, j)
	if !running {
		go func() {
			for jobs := r.next(master); len(jobs) > 0; jobs = r.next(master) {
				r.execute(master, jobs)
			}
		}()
	}
}

// next takes a pipeline's worth of the jobs whose callers still wait. Taking none ends the lane.
func (r *replicator) next(master *redis.Client) (jobs []*replicatedJob) {
	r.mu.Lock()
	defer r.mu.Unlock()
	queue, now := r.queues[master], time.Now()
	for size := 0; len(queue) > 0 && size < fullPipeline; queue = queue[1:] {
		if j := queue[0]; j.deadline.After(now) {
			jobs, size = append(jobs, j), size+len(j.cmds)
		}
	}
	if r.queues[master] = queue; len(jobs) == 0 {
		delete(r.queues, master)
	}
	return jobs
}

func (r *replicator) execute(master *redis.Client, jobs []*replicatedJob) {
	ctx, cancel := context.WithTimeout(context.Background(), r.timeout)
	defer cancel()
	conn := master.Conn()
	defer func() { _ = conn.Close() }() // only hands the connection back

	pipeline := conn.Pipeline()
	for _, j := range jobs {
		_ = pipeline.BatchProcess(ctx, j.cmds...) // only appends
	}
	info := redis.NewStringCmd(ctx, "info", "replication")
	_ = pipeline.Process(ctx, noRetry{info})
	_, _ = pipeline.Exec(ctx) // each command carries its own error

	err := info.Err()
	// A replica that is still loading its first copy could neither confirm nor take over.
	if err == nil && strings.Contains(info.Val(), "state=online") {
		err = r.awaitReplica(ctx, conn, jobs)
	}
	for _, j := range jobs {
		if i := slices.IndexFunc(j.cmds, func(cmd redis.Cmder) bool { return misdirected(cmd.Err()) }); i >= 0 {
			j.done <- j.cmds[i].Err()
		} else {
			j.done <- err
		}
	}
}

// awaitReplica writes a marker first, because from Redis 7.2 WAIT covers nothing after the connection's own
// last write, and a replayed call has made none. One marker that is accepted covers every job.
func (r *replicator) awaitReplica(ctx context.Context, conn *redis.Conn, jobs []*replicatedJob) error {
	pipeline := conn.Pipeline()
	markers := map[string]*redis.StatusCmd{}
	for _, j := range jobs {
		if shard, _, _ := strings.Cut(firstKey(j.cmds[0]), "}"); markers[shard] == nil {
			markers[shard] = pipeline.Set(ctx, shard+"}:replicated", "", markerLifetime)
		}
	}
	confirmed := redis.NewIntCmd(ctx, "wait", 1, max(1, (r.timeout*2/3).Milliseconds()))
	_ = pipeline.Process(ctx, noRetry{confirmed})
	_, err := pipeline.Exec(ctx)

	marked := slices.ContainsFunc(slices.Collect(maps.Values(markers)), func(marker *redis.StatusCmd) bool { return marker.Err() == nil })
	switch {
	case !marked || confirmed.Err() != nil:
		return err
	case confirmed.Val() == 0:
		return errUnconfirmed
	}
	return nil
}

// misdirected reports whether a command may fare better on a new connection to its slot's present master.
func misdirected(err error) bool {
	if _, replied := errors.AsType[redis.Error](err); !replied {
		_, network := errors.AsType[net.Error](err)
		return network || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	}
	word, _, _ := strings.Cut(err.Error(), " ")
	return slices.Contains([]string{"MOVED", "ASK", "TRYAGAIN", "CLUSTERDOWN", "MASTERDOWN", "READONLY", "LOADING", "UNBLOCKED"}, word)
}

// noRetry keeps the driver from spending its retries on a held connection that has broken.
type noRetry struct{ redis.Cmder }

func (noRetry) NoRetry() bool { return true }
