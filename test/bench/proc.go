package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// settleTime lets processes notice that they are idle, and give memory back.
const settleTime = 3 * time.Second

// readMemory returns a field of a file in /proc, in MiB.
func readMemory(pid int, file, field string) (float64, error) {
	content, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	if err != nil {
		return 0, err
	}
	_, value, _ := strings.Cut(string(content), "\n"+field+":")
	var kibibytes float64
	_, err = fmt.Sscan(value, &kibibytes)
	return kibibytes / 1024, err
}

func forgetPeak(pid int) error {
	return os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", pid), []byte("5"), 0)
}

// settledMemory returns the summed proportional set size, in MiB.
func settledMemory(pids []int) (mebibytes float64, _ error) {
	time.Sleep(settleTime)
	for _, pid := range pids {
		pss, err := readMemory(pid, "smaps_rollup", "Pss")
		if err != nil {
			return 0, err
		}
		mebibytes += pss
	}
	return mebibytes, nil
}

// An activity is what the scheduler has given to some threads.
type activity struct{ milliseconds, wakeUps float64 }

func activityPerMinute(pids []int, watch time.Duration) (activity, error) {
	before, beforeErr := readActivity(pids)
	time.Sleep(watch)
	after, afterErr := readActivity(pids)
	minutes := watch.Minutes()
	return activity{(after.milliseconds - before.milliseconds) / minutes, (after.wakeUps - before.wakeUps) / minutes}, errors.Join(beforeErr, afterErr)
}

func readActivity(pids []int) (sum activity, _ error) {
	for _, pid := range pids {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*", pid))
		if len(threads) == 0 {
			return sum, fmt.Errorf("the process %d has ended", pid)
		}
		for _, thread := range threads {
			var nanoseconds, sleeps float64
			schedule, _ := os.ReadFile(filepath.Join(thread, "schedstat"))
			status, _ := os.ReadFile(filepath.Join(thread, "status"))
			_, switches, _ := strings.Cut(string(status), "\nvoluntary_ctxt_switches:")
			if _, err := fmt.Sscan(string(schedule), &nanoseconds); err != nil {
				return sum, fmt.Errorf("%s: %w", thread, err)
			}
			if _, err := fmt.Sscan(switches, &sleeps); err != nil {
				return sum, fmt.Errorf("%s: %w", thread, err)
			}
			sum.milliseconds, sum.wakeUps = sum.milliseconds+nanoseconds/1e6, sum.wakeUps+sleeps
		}
	}
	return sum, nil
}
