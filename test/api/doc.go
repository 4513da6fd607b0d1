// Package api tests the rules of the API, on a mesh in the test's own process and with
// a fake agent. What needs a process, the command line or a real agent is in test/e2e.
package api
