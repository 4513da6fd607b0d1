// Package install tries each way to install Homebase, outside the checkout and as a user
// who is not root. `make install-test` runs it.
package install
