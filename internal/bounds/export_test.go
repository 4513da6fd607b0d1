package bounds

const UnknownPattern = unknownPattern
