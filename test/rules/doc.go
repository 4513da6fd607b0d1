// Package rules holds the tests that keep the code base in shape: who may import
// whom, and what every RPC must declare.
package rules
