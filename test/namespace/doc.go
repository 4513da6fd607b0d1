// Package namespace runs a test again in namespaces of its own, so that what it may do
// does not depend on who started it. It needs Linux.
package namespace
