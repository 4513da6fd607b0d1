// Package smoke plays one turn on each real agent through the real binary, so that the
// quick tests cannot pass while the whole is broken.
package smoke
