//! Rich displays, which are drawn in Python and loaded only when a notebook asks for one.

use pyo3::prelude::*;

/// What `_repr_svg_` (for the `format` "svg") or `_repr_html_` (for "html") returns.
pub fn draw(object: &Bound<'_, PyAny>, format: &str) -> PyResult<String> {
    object.py().import("linkstone._display.views")?.call_method1(format, (object,))?.extract()
}
