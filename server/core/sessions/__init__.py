"""Connected clients: admission, message dispatch and reliable broadcasts."""
