// Package e2e tests the mesh as a whole: its promises under crashes, the
// supervisor, the gateway and the command line. All processes are real.
package e2e
