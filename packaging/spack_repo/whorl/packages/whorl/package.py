"""Whorl's recipe for Spack. docs/installing.md says how to use it."""

from pathlib import Path

from spack.package import conflicts, depends_on, version
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class Whorl(CMakePackage, CudaPackage):  # type: ignore[misc]
    """A lattice-Boltzmann fluid solver for GPUs and CPUs, over MPI."""

    git = Path(__file__).resolve().parents[5].as_uri()  # the checkout that holds this recipe

    version("main", branch="main")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.25:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("mpi")
    depends_on("glib@2.74:")
    depends_on("libconfig")
    depends_on("muparser~wide_char")
    depends_on("libpng")
    depends_on("libwebp+libwebpmux")
    depends_on("assimp@5.2:")
    depends_on("teem")
    depends_on("libtiff@4.5:")
    depends_on("zlib-api")
    depends_on("xxhash")
    depends_on("freetype")
    depends_on("jansson")
    depends_on("font-util fonts=font-bh-ttf")
    depends_on("cuda@12:", when="+cuda")
    conflicts("cuda_arch=none", when="+cuda", msg="name the card, as in cuda_arch=90")

    def cmake_args(self) -> list[str]:
        font = next(Path(self.spec["font-util"].prefix).rglob("luxisr.ttf"))
        arguments = [
            self.define_from_variant("WHORL_CUDA", "cuda"),
            self.define("WHORL_TESTS", False),
            self.define("WHORL_FONT", str(font)),
        ]
        if self.spec.satisfies("+cuda"):
            arguments.append(self.define("CMAKE_CUDA_ARCHITECTURES", self.spec.variants["cuda_arch"].value))
        return arguments
