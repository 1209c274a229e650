"""Which certificates are trusted. Judges, registries and cited pages all use the same ones."""

import os
import ssl

from demur.core.errors import InputError

_BUNDLE_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")


def tls_context() -> ssl.SSLContext:
    """Trusts SSL_CERT_FILE or SSL_CERT_DIR, or else the system's store; and the bundles of other tools."""
    from httpx2 import create_ssl_context

    variable = "SSL_CERT_FILE"
    try:
        context = create_ssl_context()
        for variable in filter(os.environ.get, _BUNDLE_VARIABLES):
            context.load_verify_locations(os.environ[variable])
    except OSError as error:
        raise InputError(f"{variable} names no readable file of certificates: {error.strerror}") from error
    return context


def certificate_problem(error: BaseException | None) -> str | None:
    """Explains a refused certificate, however deep in a chain of errors it lies."""
    while error is not None:
        if isinstance(error, ssl.SSLCertVerificationError):
            why = getattr(error, "verify_message", None) or getattr(error.__cause__, "verify_message", "")
            advice = "to trust your organisation's own authority, name its file in SSL_CERT_FILE"
            return f"its certificate was not accepted ({why or 'not trusted'}); {advice}"
        error = error.__cause__ or error.__context__
    return None
