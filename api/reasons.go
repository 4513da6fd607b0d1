package api

// InUseElsewhere is the reason of a run that did not start because another program
// has the conversation open.
const InUseElsewhere = "IN_USE_ELSEWHERE"
