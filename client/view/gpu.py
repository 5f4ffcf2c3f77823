"""The little of OpenGL 3.3 that the game uses: programs, meshes, textures and targets."""

import ctypes
import time
from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyglet import gl
from pyglet.graphics.shader import Shader, ShaderType

from jetfall.shared.errors import RunFailedError

Floats = NDArray[np.float32]
_FLOAT_BYTES = 4
_STAGES: tuple[ShaderType, ...] = ("vertex", "fragment")
_SET_UNIFORM: dict[int, Callable[..., None]] = {
    1: gl.glUniform1f,
    3: gl.glUniform3f,
    4: gl.glUniform4f,
}
_TEXTURE_UNITS = ("detail", "markings", "heights", "shadows", "sprites", "atlas")
_ERRORS = {
    gl.GL_INVALID_ENUM: "invalid enum",
    gl.GL_INVALID_VALUE: "invalid value",
    gl.GL_INVALID_OPERATION: "invalid operation",
    gl.GL_INVALID_FRAMEBUFFER_OPERATION: "incomplete framebuffer",
    gl.GL_OUT_OF_MEMORY: "out of memory",
}


class DriverTime:
    """CPU spent inside drawing calls, where a software driver does a GPU's work on our thread."""

    is_measured = False
    total_s = 0.0


def draw_call(function: Callable[..., Any], *arguments: Any) -> None:
    if not DriverTime.is_measured:
        function(*arguments)
        return
    started = time.thread_time()
    function(*arguments)
    DriverTime.total_s += time.thread_time() - started


def take_error() -> str:
    """Why the driver refused a call since this last asked, if it did. It may wait for the GPU."""
    code = gl.glGetError()
    return _ERRORS.get(code, f"error {code:#x}") if code else ""


def _new(generate: Callable[..., None]) -> int:
    name = gl.GLuint()
    generate(1, name)
    return name.value


class Program:
    """One file holds both stages. pyglet's own class cannot take a shadow sampler."""

    def __init__(self, name: str, *defines: str) -> None:
        folder = files("jetfall.client.view") / "shaders"
        text = "".join((folder / f"{each}.glsl").read_text("utf-8") for each in ("common", name))
        self._name = gl.glCreateProgram()
        stages = []  # pyglet deletes a shader that is not referred to
        for kind in _STAGES:
            lines = "".join(f"#define {each}\n" for each in (kind.upper(), *defines))
            stages.append(Shader(f"#version 330 core\n{lines}{text}", kind))
            gl.glAttachShader(self._name, stages[-1].id)
        self._link(name)
        self._locate = cache(self._look_up)
        self.use()
        for unit, sampler in enumerate(_TEXTURE_UNITS):
            gl.glUniform1i(self._locate(sampler), unit)
        if (block := gl.glGetUniformBlockIndex(self._name, b"View")) != gl.GL_INVALID_INDEX:
            gl.glUniformBlockBinding(self._name, block, 0)

    def use(self, **uniforms: Sequence[float]) -> None:
        gl.glUseProgram(self._name)
        for name, values in uniforms.items():
            _SET_UNIFORM[len(values)](self._locate(name), *values)

    def _look_up(self, uniform: str) -> int:
        return int(gl.glGetUniformLocation(self._name, uniform.encode()))

    def _link(self, name: str) -> None:
        gl.glLinkProgram(self._name)
        is_linked = gl.GLint()
        gl.glGetProgramiv(self._name, gl.GL_LINK_STATUS, is_linked)
        if not is_linked.value:
            raise RunFailedError(f"this graphics driver refused the {name} shader; update it")


class Buffer:
    def __init__(self, target: int = gl.GL_ARRAY_BUFFER) -> None:
        self.name, self._target = _new(gl.glGenBuffers), target

    def fill(self, data: NDArray[Any] | bytes, usage: int = gl.GL_STREAM_DRAW) -> None:
        raw = data if isinstance(data, bytes) else data.tobytes()
        gl.glBindBuffer(self._target, self.name)
        gl.glBufferData(self._target, len(raw), raw, usage)


class Mesh:
    """Rows of floats. A layout lists the widths of their attributes, in order of location."""

    def __init__(
        self, vertices: Floats, layout: Sequence[int], instance_layout: Sequence[int] = ()
    ) -> None:
        self.count = len(vertices)
        self._array = _new(gl.glGenVertexArrays)
        self.vertices, self.instances = Buffer(), Buffer()
        self._indices = Buffer(gl.GL_ELEMENT_ARRAY_BUFFER)
        gl.glBindVertexArray(self._array)
        self.vertices.fill(vertices.astype(np.float32), gl.GL_STATIC_DRAW)
        _describe(layout, 0, divisor=0)
        self.instances.fill(b"")
        _describe(instance_layout, len(layout), divisor=1)

    def set_indices(self, indices: NDArray[Any]) -> None:
        gl.glBindVertexArray(self._array)
        self._indices.fill(indices.astype(np.uint32), gl.GL_STATIC_DRAW)

    def draw(self, mode: int = gl.GL_TRIANGLES) -> None:
        gl.glBindVertexArray(self._array)
        draw_call(gl.glDrawArrays, mode, 0, self.count)

    def draw_instances(self, rows: Floats | bytes, count: int, mode: int = gl.GL_TRIANGLES) -> None:
        self.instances.fill(rows)
        gl.glBindVertexArray(self._array)
        draw_call(gl.glDrawArraysInstanced, mode, 0, self.count, count)

    def draw_ranges(
        self, counts: NDArray[np.int32], starts: NDArray[np.intp], bases: NDArray[np.int32]
    ) -> None:
        """Runs of indices, each from a byte offset, and counting from a base vertex."""
        gl.glBindVertexArray(self._array)
        whole, address = ctypes.POINTER(gl.GLint), ctypes.POINTER(ctypes.c_void_p)
        runs = counts.ctypes.data_as(whole), gl.GL_UNSIGNED_INT, starts.ctypes.data_as(address)
        first_vertices = bases.ctypes.data_as(whole)
        draw_call(
            gl.glMultiDrawElementsBaseVertex, gl.GL_TRIANGLES, *runs, len(counts), first_vertices
        )

    def delete(self) -> None:
        for buffer in (self.vertices, self.instances, self._indices):
            gl.glDeleteBuffers(1, gl.GLuint(buffer.name))
        gl.glDeleteVertexArrays(1, gl.GLuint(self._array))


def _describe(layout: Sequence[int], first_location: int, divisor: int) -> None:
    stride, offset = sum(layout) * _FLOAT_BYTES, 0
    for location, width in enumerate(layout, first_location):
        gl.glEnableVertexAttribArray(location)
        gl.glVertexAttribPointer(location, width, gl.GL_FLOAT, False, stride, offset)
        gl.glVertexAttribDivisor(location, divisor)
        offset += width * _FLOAT_BYTES


def quad_mesh(instance_layout: Sequence[int] = ()) -> Mesh:
    """A strip of two triangles, from -1 to 1."""
    return Mesh(np.array([(-1, -1), (1, -1), (-1, 1), (1, 1)], np.float32), (2,), instance_layout)


class Texture:
    """It stays bound to the unit of the sampler that it is named for."""

    def __init__(self, sampler: str) -> None:
        self.name = _new(gl.glGenTextures)
        self._unit = gl.GL_TEXTURE0 + _TEXTURE_UNITS.index(sampler)
        self.set(gl.GL_TEXTURE_MIN_FILTER, gl.GL_LINEAR)
        self.set_wrap(gl.GL_CLAMP_TO_EDGE)

    def _bind(self) -> None:
        gl.glActiveTexture(self._unit)
        gl.glBindTexture(gl.GL_TEXTURE_2D, self.name)

    def set(self, parameter: int, value: int) -> None:
        self._bind()
        gl.glTexParameteri(gl.GL_TEXTURE_2D, parameter, value)

    def set_wrap(self, wrap: int) -> None:
        self.set(gl.GL_TEXTURE_WRAP_S, wrap)
        self.set(gl.GL_TEXTURE_WRAP_T, wrap)

    def fill(self, pixels: NDArray[Any], mipmaps: bool = False) -> None:
        """Rows of RGBA bytes, or of single floats."""
        rgba = gl.GL_RGBA8, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE
        stored, channels, kind = rgba if pixels.ndim == 3 else (gl.GL_R32F, gl.GL_RED, gl.GL_FLOAT)
        self._bind()
        rows, columns = pixels.shape[:2]
        given = channels, kind, pixels.tobytes()
        gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, stored, columns, rows, 0, *given)
        if mipmaps:
            gl.glGenerateMipmap(gl.GL_TEXTURE_2D)

    def reserve(self, side: int) -> None:
        self.fill(np.zeros((side, side, 4), np.uint8))

    def patch(self, x: int, y: int, size: tuple[int, int], rgba: bytes) -> None:
        self._bind()
        gl.glTexSubImage2D(gl.GL_TEXTURE_2D, 0, x, y, *size, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, rgba)


class ShadowTarget:
    def __init__(self, side: int) -> None:
        self.side, depth = side, Texture("shadows")
        depth.set(gl.GL_TEXTURE_COMPARE_MODE, gl.GL_COMPARE_REF_TO_TEXTURE)
        given = gl.GL_DEPTH_COMPONENT, gl.GL_FLOAT, None
        gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, gl.GL_DEPTH_COMPONENT24, side, side, 0, *given)
        self.name = _new(gl.glGenFramebuffers)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self.name)
        gl.glFramebufferTexture(gl.GL_FRAMEBUFFER, gl.GL_DEPTH_ATTACHMENT, depth.name, 0)
        gl.glDrawBuffer(gl.GL_NONE)
        gl.glReadBuffer(gl.GL_NONE)


class _Framebuffer:
    """Renderbuffers of the given formats, by attachment point."""

    def __init__(self, samples: int, formats: dict[int, int]) -> None:
        self.name, self._samples = _new(gl.glGenFramebuffers), samples
        self._stores = [(_new(gl.glGenRenderbuffers), *each) for each in formats.items()]

    def resize(self, size: tuple[int, int]) -> None:
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self.name)
        for store, point, kind in self._stores:
            gl.glBindRenderbuffer(gl.GL_RENDERBUFFER, store)
            gl.glRenderbufferStorageMultisample(gl.GL_RENDERBUFFER, self._samples, kind, *size)
            gl.glFramebufferRenderbuffer(gl.GL_FRAMEBUFFER, point, gl.GL_RENDERBUFFER, store)


class MultisampleTarget:
    """A multisampled framebuffer in place of the window's, which follows its size.

    OpenGL 3.3 resolves samples only between identical formats, and the window's is the system's
    choice. So they are resolved into a second framebuffer, from which a plain copy may convert.
    """

    def __init__(self, samples: int) -> None:
        colour = {gl.GL_COLOR_ATTACHMENT0: gl.GL_RGBA8}
        depth = {gl.GL_DEPTH_ATTACHMENT: gl.GL_DEPTH_COMPONENT24}
        self._drawn, self._resolved = _Framebuffer(samples, colour | depth), _Framebuffer(0, colour)
        self._size = (0, 0)

    def bind(self, size: tuple[int, int]) -> None:
        if size != self._size:
            self._size = size
            self._drawn.resize(size)
            self._resolved.resize(size)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._drawn.name)

    def show(self) -> None:
        whole = (0, 0, *self._size)
        for source, target in pairwise((self._drawn.name, self._resolved.name, 0)):
            gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, source)
            gl.glBindFramebuffer(gl.GL_DRAW_FRAMEBUFFER, target)
            draw_call(gl.glBlitFramebuffer, *whole, *whole, gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, 0)
