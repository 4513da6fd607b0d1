// Package conformance is the one suite that every agent adapter must pass. It
// drives the real agents through a running mesh.
package conformance
