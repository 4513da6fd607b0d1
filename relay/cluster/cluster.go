// Package cluster makes one relay of many nodes, through Redis.
package cluster
