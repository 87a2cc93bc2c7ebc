package cli

// MainIn is Main in other surroundings.
var MainIn = mainIn
