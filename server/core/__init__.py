"""The server without I/O: datagrams and the time go in, datagrams come out."""
