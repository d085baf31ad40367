"""The Spack recipe. It builds the checkout that it lies in."""

# The linters run without Spack.
# mypy: disable-error-code="import-not-found, misc"

from pathlib import Path

from spack.package import conflicts, depends_on, license, requires, variant, version
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.meson import MesonPackage


class Lockstep(MesonPackage, CudaPackage):
    """Parallel primitives that give the same bits on a GPU, on a CPU and on any number of threads
    or MPI ranks."""

    git = Path(__file__).resolve().parents[5].as_uri()

    license("Apache-2.0")

    version("main", branch="main")

    variant("openmp", default=True, description="Threads in the CPU backend")
    variant("mpi", default=False, description="The library for MPI")
    variant("fortran", default=False, description="The Fortran modules")

    depends_on("c", type="build")
    depends_on("cxx", type="build", when="+cuda")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("meson@0.61:", type="build")
    depends_on("cuda@12:", when="+cuda")
    depends_on("mpi@3:", when="+mpi")

    requires("platform=linux")
    conflicts("cuda_arch=none", when="+cuda", msg="name the GPUs, as in cuda_arch=90")
    for _arch in CudaPackage.cuda_arch_values:
        if not _arch.isdigit() or int(_arch) < 75:
            conflicts(f"cuda_arch={_arch}", when="+cuda", msg="cuda_arch takes numbers from 75 up")

    def meson_args(self) -> "list[str]":  # quoted, since Spack runs on Python 3.6
        spec = self.spec
        args = ["-Dtests=disabled"]
        for feature in ("cuda", "openmp", "mpi", "fortran"):
            args.append(f"-D{feature}={'enabled' if spec.satisfies('+' + feature) else 'disabled'}")
        if spec.satisfies("+cuda"):
            # The last one also gets PTX, so it must be the newest.
            archs = sorted(spec.variants["cuda_arch"].value, key=int)
            args.append(f"-Dcuda-archs={','.join(archs)}")
        if spec.satisfies("+mpi"):
            args.append(f"-Dmpicc={spec['mpi'].mpicc}")
        return args
