"""The HTTP server: the UDPipe protocol, a JSON API and a web page."""
