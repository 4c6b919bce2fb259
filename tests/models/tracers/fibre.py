"""The capture by a row of fibres in Stokes flow, solved without Whorl. Lengths are in fibre diameters, and the speed
of the stream is 1."""

from functools import cache

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve
from scipy.special import exprel

PITCH = 4
SOLIDITY = np.pi / 4 / PITCH**2


def lee_and_liu(ratio, peclet):
    """The sum of their (1982) terms for diffusion and interception. `ratio` is the particle's diameter."""
    flow = (1 - SOLIDITY) / (-np.log(SOLIDITY) / 2 - 0.75 + SOLIDITY - SOLIDITY**2 / 4)
    return 2.6 * flow ** (1 / 3) * peclet ** (-2 / 3) + flow * ratio**2 / (1 + ratio)


def modes(z):
    """Stream functions that are periodic and odd in y: multipoles, and a row of point forces (Pozrikidis 1992)."""
    k = 2 * np.pi / PITCH
    harmonics = [((k / 4 / np.tanh(k * z / 2)) ** n).imag for n in range(1, 16)]
    points, weights = np.polynomial.legendre.leggauss(48)
    gap = PITCH / 2 - z.imag
    x, y = z.real[..., None], z.imag[..., None] + gap[..., None] * (points + 1) / 2
    apart = np.cosh(k * x) - np.cos(k * y)
    force = (np.log(2 * apart) - k * x * np.sinh(k * x) / apart) @ weights * gap
    return np.stack([*harmonics, *(z.real * harmonic for harmonic in harmonics), force], -1)


@cache
def strengths():
    wall, step = np.exp(1j * np.linspace(0.01, np.pi - 0.01, 200)) / 2, 1e-5
    slope = (modes(wall * (1 + step)) - modes(wall * (1 - step))) / (2 * step)
    return np.linalg.lstsq(np.r_[modes(wall), slope], -np.r_[wall.imag, wall.imag])[0]


def stream_function(z):
    return z.imag + modes(z) @ strengths()


def interception(ratio):
    return 2 * stream_function(np.array([0.5j * (1 + ratio)]))[0]


def capture(ratio, peclet, rings=80, sectors=120):
    """The single-fibre efficiency, by finite volumes with exponential fitting. The concentration is 0 at contact."""
    contact, angle = (1 + ratio) / 2, np.pi / sectors
    edges = contact + (1.9 - contact) * np.expm1(np.linspace(0, 6, rings + 1)) / np.expm1(6)
    radii = (edges[1:] + edges[:-1]) / 2
    psi = np.pad(stream_function(edges[:, None] * np.exp(1j * angle * np.arange(1, sectors))), ((0, 0), (1, 1)))
    outwards, around = np.diff(psi, axis=1), -np.diff(psi, axis=0)
    index, cells = np.arange(rings * sectors).reshape(rings, sectors), sparse.eye(rings * sectors, format="csr")
    sink, source = np.zeros((2, rings, sectors))
    sink[0] = contact * angle / (radii[0] - contact) / peclet + np.maximum(-outwards[0], 0)
    sink[-1], source[-1] = np.maximum(outwards[-1], 0), np.maximum(-outwards[-1], 0)
    matrix = sparse.diags(sink.ravel())
    for first, second, flow, width in (
        (index[:-1], index[1:], outwards[1:-1], edges[1:-1] * angle / np.diff(radii)),
        (index[:, :-1], index[:, 1:], around[:, 1:-1], np.diff(edges) / radii / angle),
    ):
        back = (width[:, None] / peclet / exprel(flow * peclet / width[:, None])).ravel()
        one, other = cells[first.ravel()], cells[second.ravel()]
        matrix += (one - other).T @ (sparse.diags(back + flow.ravel()) @ one - sparse.diags(back) @ other)
    return 2 * sink[0] @ spsolve(matrix.tocsc(), source.ravel())[:sectors]
