"""usage: https_server.py CERTIFICATE KEY

Serves the bytes "abcd" on loopback, well or badly as the path asks. Prints its port, and then each
path that is asked for.
"""

import http.server
import ssl
import sys
import time


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        print(self.path, flush=True)
        body = {"/wrong": b"abce", "/long": b"abcd" * 100_000}.get(self.path, b"abcd")
        self.send_response({"/missing": 404, "/moved": 302}.get(self.path, 200))
        self.send_header("Location", "/good")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:2])
        if self.path == "/stalled":
            time.sleep(60)
        if self.path != "/cut":
            self.wfile.write(body[2:])


server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain(sys.argv[1], sys.argv[2])
server.socket = context.wrap_socket(server.socket, server_side=True)
print(server.server_port, flush=True)
server.serve_forever()
