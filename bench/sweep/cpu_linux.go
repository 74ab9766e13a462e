package main

import (
	"time"

	"golang.org/x/sys/unix"
)

// cpuTime reads the clock that clock_getcpuclockid names: the nanoseconds that a process's threads have run.
func cpuTime(pid int) (time.Duration, error) {
	const schedulerClock = 2
	var t unix.Timespec
	err := unix.ClockGettime(int32(^pid<<3|schedulerClock), &t)
	return time.Duration(t.Nano()), err
}

// nap is for waits that time.Sleep would round up to a millisecond.
func nap(d time.Duration) {
	t := unix.NsecToTimespec(d.Nanoseconds())
	_ = unix.Nanosleep(&t, nil)
}
