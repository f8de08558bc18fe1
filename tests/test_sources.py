"""What `cuvet build DIR` finds in sources. Where nvcc is installed, it is asked too."""
# ruff: noqa: E501

import re
import shutil
import subprocess

import pytest
from harness import cuvet

PATCH, LOW, OPEN = "source-needs-patch", "target-too-low", "cannot-tell"
FP16, BF16 = "#include <cuda_fp16.h>\n", "#include <cuda_bf16.h>\n"
POLYFILL = "__device__ double atomicAdd(double *p, double v) { return *p += v; }\n"
ADD = "__global__ void k(double *p) { atomicAdd(p, 1.0); }\n"
WAIT = 'asm volatile("cp.async.wait_all;");'
SYNC = "void f() { cudaThreadSynchronize(); }\n"
WGMMA = '__global__ void k() { asm volatile("wgmma.fence.sync.aligned;"); }\n'
VECTOR = "#include <thrust/device_vector.h>\n"
SORT = "void f(int *p) { thrust::sort(p, p + 1); }\n"
DISPATCH = '#include <torch/extension.h>\nvoid f(at::Tensor *x) { AT_DISPATCH_ALL_TYPES(x[0].type(), "f", [&] {}); }\n'
SAMPLER = "texture<float, 1> t;\n"


def kernel(body, parameters="float *p"):
    return f"__global__ void k({parameters}) {{ {body} }}\n"


# The toolkit, nvcc's flags, the source, and the first finding's code.
CASES = [
    ("13.0", "", SYNC, PATCH),
    ("12.4", "", SYNC, None),
    ("13.0", "", "// cudaThreadSynchronize();\nconst char *s = \"cudaThreadSynchronize()\";", None),
    ("13.0", "", 'const char *s = R"x(" cudaThreadSynchronize(); )x"; int n = 1\'000;', None),
    ("13.0", "", "#if 0\n" + SYNC + "#endif\n", None),
    ("13.0", "", "#define cudaThreadSynchronize cudaDeviceSynchronize\n" + SYNC, None),
    ("13.0", "", "static int cudaThreadSynchronize() { return 0; }\n" + SYNC, None),
    ("13.0", "", "struct A { void cudaThreadExit() {} }; void f(A a) { a.cudaThreadExit(); }", None),
    ("13.0", "", "#define WAIT() cudaThreadSynchronize()\n", None),
    ("13.0", "", "#define A() cudaThreadSynchronize()\n#define B A()\nvoid f() { B; }", PATCH),
    ("13.0", "", "int f() { return 2 * cudaThreadSynchronize(); }", PATCH),
    ("13.0", "", "#define C(x) x\nvoid f() { C(cudaThreadSynchronize()); }", PATCH),
    ("13.0", "-DOLD", "#ifdef OLD\n" + SYNC + "#endif\n", PATCH),
    ("13.0", "-DOLD=0", "#if OLD\n" + SYNC + "#endif\n", None),
    ("13.0", "", "#if __CUDACC_VER_MAJOR__ < 13\n" + SYNC + "#endif\n", None),
    ("13.0", "", "#define V(a) (a * 1000)\n#if CUDART_VERSION < V(13)\n" + SYNC + "#endif", None),
    ("13.0", "", "#include <cuda.h>\n#if CUDA_VERSION < 13000\n" + SYNC + "#endif\n", None),
    ("13.0", "", "#if CUDA_VERSION < 13000\n" + SYNC + "#endif\n", PATCH),
    ("13.0", "", "#if defined(_WIN32) || defined(__HIPCC__)\n" + SYNC + "#endif\n", None),
    ("13.0", "", "#if __has_include(<nvToolsExt.h>)\n#include <nvToolsExt.h>\n#endif\n", None),
    ("13.0", "", "#if CUDART_VERSION >= 13000\n#error not yet ported\n#endif\n", PATCH),
    ("12.4", "", SAMPLER, PATCH),
    ("12.4", "", "surface<void, 2> s;\n", PATCH),
    ("11.8", "", SAMPLER, None),
    ("12.4", "", "int f(int texture, int surface) { return texture < surface; }", None),
    ("12.4", "", "template <class T> struct texture {}; texture<float> t;", None),
    ("13.0", "", "int f(cudaDeviceProp *p) { return p->computeMode; }", PATCH),
    ("13.0", "", "int f() { cudaDeviceProp p[2]; int clockRate = p[0].clockRate; return 0; }", PATCH),
    ("13.0", "", "struct G { int clockRate; }; int f(G g, cudaDeviceProp) { return g.clockRate; }", None),
    ("13.0", "", "void f(void *p, int d) { cudaMemPrefetchAsync(p, 8, d); }", PATCH),
    ("13.0", "", "void f(void *p, int d) { cudaMemPrefetchAsync(p, 8, d, 0); }", PATCH),
    ("13.0", "", "void f(void *p) { cudaMemAdvise(p, 8, cudaMemAdviseSetReadMostly, 0); }", PATCH),
    ("13.0", "", "void f(void *p, cudaMemLocation l) { cudaMemPrefetchAsync(p, 8, l, 0); }", None),
    ("11.8", "", "void f(void *p) { cudaMemLocation l; cudaMemPrefetchAsync(p, 8, l, 0); }", PATCH),
    ("13.0", "", "#include <cuda.h>\nvoid f(CUcontext *c) { cuCtxCreate(c, NULL, 0, 0); }", None),
    ("12.4", "", "#include <cuda.h>\nvoid f(CUcontext *c) { cuCtxCreate(c, NULL, 0, 0); }", PATCH),
    ("12.4", "", "void f(cudaGraphExec_t *e) { cudaGraphInstantiate(e, 0, 0, 0, 0); }", None),
    ("11.8", "", "void f(cudaGraphExec_t *e) { cudaGraphInstantiate(e, 0, 0); }", PATCH),
    ("13.0", "", "#include <thrust/functional.h>\nthrust::identity<int> i;", PATCH),
    ("13.0", "", "#include <thrust/functional.h>\nint identity; thrust::plus<int> p;", None),
    ("13.0", "", "#include <thrust/functional.h>\nusing namespace thrust;\nbinary_function<int, int, int> b;", PATCH),
    ("13.0", "", "#include <cub/thread/thread_operators.cuh>\nauto m = cub::Max();", PATCH),
    ("13.0", "-std=c++14", "#include <cuda/std/cstddef>\n", "flag-unsupported"),
    ("13.0", "-std=c++14", "int i;", None),
    ("11.8", "", ADD, LOW),
    ("11.8", "-arch=sm_60", ADD, None),
    ("11.8", "", "__global__ void k(float *p, double d) { atomicAdd(p, d); }", None),
    ("11.8", "", "typedef double real;\n" + kernel("atomicAdd(&p[1], 1);", "real *p"), LOW),
    ("11.8", "", "#define REAL double\n" + kernel("REAL *a, *b; atomicAdd(b + 1, 1);"), LOW),
    ("11.8", "", "struct S { double *sum; };\n" + kernel("atomicAdd(s.sum, 1);", "S s"), LOW),
    ("11.8", "", "template <class T>\n" + kernel("atomicAdd(p, 1);", "T *p") + "void f() { k<double><<<1, 1>>>(0); }", LOW),
    ("11.8", "", "template <class T>\n" + kernel("atomicAdd(p, 1);", "T *p") + "void f(double) { k<float><<<1, 1>>>(0); }", None),
    ("11.8", "", "#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600\n" + POLYFILL + "#endif\n" + ADD, None),
    ("12.4", "-arch=sm_70", "#if __CUDA_ARCH__ < 600\n" + POLYFILL + "#endif\n" + ADD, None),
    ("13.0", "", POLYFILL + ADD, PATCH),
    ("12.4", "-arch=sm_61", FP16 + kernel("atomicAdd(p, *p);", "half *p"), LOW),
    ("11.8", "-arch=sm_75", BF16 + kernel("*p = __hmul(*p, *p);", "__nv_bfloat16 *p"), LOW),
    ("12.4", "-arch=sm_75", BF16 + kernel("*p = __hmul(*p, *p);", "__nv_bfloat16 *p"), None),
    ("11.8", "-arch=sm_75", BF16 + kernel("*p = __float2bfloat16(1);", "__nv_bfloat16 *p"), None),
    ("11.8", "-arch=sm_75", BF16 + kernel("*p = __hfma2(p[0], p[1], p[2]);", "nv_bfloat162 *p"), LOW),
    ("13.0", "-arch=sm_80", kernel("atomicAdd(p, *p);", "float4 *p"), LOW),
    ("12.4", "", kernel("*p = __dp4a(1, 2, 3);"), LOW),
    ("13.0", "", kernel("*p = __reduce_add_sync(~0u, 1);"), LOW),
    ("12.4", "", "#include <mma.h>\nusing namespace nvcuda;\n" + kernel("wmma::fragment<wmma::accumulator, 16, 16, 16, float> c;"), LOW),
    ("12.4", "", "#include <cuda/barrier>\n", LOW),
    ("12.4", "-arch=sm_70", kernel("*p = __shfl_xor(*p, 1);"), PATCH),
    ("12.4", "-arch=sm_70", kernel("*p = __ballot(*p);"), PATCH),
    ("13.0", "", kernel("*p = __any(*p);"), PATCH),
    ("12.4", "-gencode arch=compute_60,code=sm_70", kernel("*p = __shfl_xor(*p, 1);"), None),
    ("13.0", "", kernel(WAIT), LOW),
    ("13.0", "", "__device__ void unused() { " + WAIT + " }\n", None),
    ("13.0", "", "__device__ inline void w() { " + WAIT + " }\n" + kernel("w();"), LOW),
    ("13.0", "", "template <int N> __device__ void w() { " + WAIT + " }\n" + kernel("w<1>();"), LOW),
    ("13.0", "", "template <int N>\n" + kernel(WAIT), None),
    ("13.0", "", "template <int N>\n" + kernel("if constexpr (N) " + WAIT) + "void f() { k<0><<<1, 1>>>(0); }", OPEN),
    ("13.0", "", kernel("\n#if __CUDA_ARCH__ >= 800\n" + WAIT + "\n#endif\n"), None),
    ("13.0", "", "#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800\n#error Ampere only\n#endif", LOW),
    ("13.0", "-gencode arch=compute_90a,code=sm_90a", kernel('asm("wgmma.fence.sync.aligned;");'), None),
    ("13.0", "-arch=sm_90a", kernel('asm("wgmma.fence.sync.aligned;");'), LOW),
    ("13.0", "-arch=sm_100", kernel('asm("wgmma.fence" ".sync.aligned;");'), LOW),
    ("12.4", "-rdc=true -arch=sm_70", kernel("cudaDeviceSynchronize();"), PATCH),
    ("12.4", "-rdc=true -arch=sm_70", "void f() { cudaDeviceSynchronize(); }", None),
    ("11.8", "-arch=sm_70", kernel("cudaDeviceSynchronize();").replace("__global__ ", ""), None),
    ("12.4", "-arch=sm_90a", WGMMA, None),
    ("12.8", "-arch=sm_90a", WGMMA, None),
    ("12.9", "-arch=sm_90a", WGMMA, LOW),
    ("12.4", "-arch=sm_90", WGMMA, LOW),
    ("13.0", "", "#if __CUDA_ARCH__ < 600 and defined(__CUDA_ARCH__)\n" + POLYFILL + "#endif\n", None),
    ("13.0", "", "#if not defined(_WIN32) or 0\n" + SYNC + "#endif\n", PATCH),
    ("13.0", "", "#if (1 << 14) >> 1 < CUDART_VERSION\n" + SYNC + "#endif\n", PATCH),
    ("13.0", "", "#if 0" + " + 0" * 1999 + "u + 1\n" + SYNC + "#endif\n", OPEN),
    ("11.8", "", VECTOR + SORT, None),
    ("12.4", "", VECTOR + SORT, PATCH),
    ("13.0", "", VECTOR + "#include <thrust/sort.h>\n" + SORT, None),
    ("13.0", "-include thrust/sort.h", VECTOR + SORT, None),
    ("13.0", "", VECTOR + SORT.replace("sort", "reduce"), None),
    ("13.0", "", VECTOR + "thrust::host_vector<int> v;\n", PATCH),
    ("13.0", "", VECTOR + "#define SORT(p) thrust::sort(p, p + 1)\n", None),
    ("13.0", "", VECTOR + "namespace thrust { void sort(int *, int *); }\n" + SORT, None),
]  # fmt: skip


def ask(folder, cuda, flags, source, *more):
    (folder / "a.cu").write_text(source)
    (folder / "Makefile").write_text(f"a.o: a.cu\n\tnvcc {flags} -c $<\n")
    return cuvet("build", "--json", folder, "--cuda", cuda, "--glibc", "2.31", *more)


@pytest.mark.parametrize(("cuda", "flags", "source", "code"), CASES)
def test_source(tmp_path, cuda, flags, source, code):
    run = ask(tmp_path, cuda, flags, source)
    assert run.codes[:1] == ([code] if code else [])
    assert run.code == {None: 0, OPEN: 3}.get(code, 1)


def test_the_cases_are_what_the_installed_nvcc_does(tmp_path):
    nvcc = shutil.which("nvcc")
    if not nvcc:
        pytest.skip("needs nvcc")
    release = re.search(r"release (\S+),", subprocess.getoutput(f"{nvcc} --version"))[1]
    cases = [case for case in CASES if case[0] == release and case[3] != OPEN][::8]
    if not cases:
        pytest.skip(f"no case is for CUDA {release}")
    for _, flags, source, code in cases:
        (tmp_path / "a.cu").write_text(source)
        line = [nvcc, *flags.split(), "-fatbin", "a.cu"]
        done = subprocess.run(line, cwd=tmp_path, capture_output=True, check=False)
        assert (done.returncode == 0) == (code is None), source


def test_a_finding_gives_its_line_and_the_replacement(tmp_path):
    source = "\ufeff#include <cstdio>\r\n\r\nint f(cudaDeviceProp p) { return p.clockRate; }\r\n"
    found = ask(tmp_path, "13.0", "", source).findings[0]
    assert found["places"] == [{"file": str(tmp_path / "a.cu"), "line": 3}]
    assert "cudaDevAttrClockRate" in " ".join(found["evidence"])


@pytest.mark.parametrize(
    ("header", "use", "library", "old", "new"),
    [
        ("cudnn.h", "cudnnGetConvolutionForwardAlgorithm(0)", "cudnn", "7.6", "9.0"),
        ("torch/extension.h", 'AT_CHECK(1, "")', "torch", "1.4", "2.1"),
        ("NvInfer.h", "nvinfer1::IBuilder *b; b->setMaxBatchSize(1)", "tensorrt", "8.6", "10.0"),
    ],
)
def test_other_libraries_are_judged_by_their_own_release(tmp_path, header, use, library, old, new):
    source = f"#include <{header}>\nvoid f() {{ {use}; }}\n"
    assert ask(tmp_path, "11.8", "", source, "--with", f"{library}={old}").codes == []
    assert ask(tmp_path, "11.8", "", source, "--with", f"{library}={new}").codes == [PATCH]
    assert ask(tmp_path, "11.8", "", source).codes == [OPEN]


def test_a_release_that_was_not_measured_leaves_it_open(tmp_path):
    assert ask(tmp_path, "11.5", "", "#include <cuda_fp8.h>\n").codes == [OPEN]


def after_first_plan(folder, run, cuda, *more):
    for step in run.json["plans"][0]["steps"]:
        subprocess.run(["bash", "-c", step["command"]], check=True)
    return cuvet("build", "--json", folder, "--cuda", cuda, "--glibc", "2.31", *more)


def test_the_headers_that_thrust_no_longer_brings_are_added(tmp_path):
    source = VECTOR + SORT + "void g(int *p) { thrust::count(p, p, 0); thrust::is_sorted(p, p); }\n"
    run = ask(tmp_path, "13.0", "", source)
    assert run.codes == [PATCH, PATCH] and run.json["plans"][0]["checked"]
    assert after_first_plan(tmp_path, run, "13.0").codes == []
    added = "#include <thrust/count.h>\n#include <thrust/sort.h>\n"
    assert (tmp_path / "a.cu").read_text() == added + source


def test_another_librarys_header_may_bring_any_of_thrust(tmp_path):
    assert ask(tmp_path, "13.0", "", VECTOR + "#include <faiss/gpu/all.cuh>\n" + SORT).codes == []


def test_dispatching_on_a_tensors_type_ends_with_torch_2_6(tmp_path):
    assert ask(tmp_path, "12.4", "", DISPATCH, "--with", "torch=2.5").codes == []
    assert ask(tmp_path, "12.4", "", DISPATCH, "--with", "torch=2.6").codes == [PATCH]
    assert ask(tmp_path, "12.4", "", DISPATCH).codes == [OPEN]
    assert ask(tmp_path, "13.0", "", DISPATCH.replace("()", "().scalarType()")).codes == []
    run = ask(tmp_path, "13.0", "", DISPATCH)
    assert after_first_plan(tmp_path, run, "13.0").codes == []
    assert "(x[0].scalar_type(), " in (tmp_path / "a.cu").read_text()


def test_a_specific_target_is_freed_of_its_plain_ptx(tmp_path):
    run = ask(tmp_path, "13.0", "-arch=sm_90a", WGMMA, "--gpu", "H100")
    assert after_first_plan(tmp_path, run, "13.0", "--gpu", "H100").codes == []
    assert "nvcc -gencode=arch=compute_90a,code=sm_90a -c" in (tmp_path / "Makefile").read_text()


def test_a_librarys_release_counts_with_any_toolchain(tmp_path):
    ask(
        tmp_path,
        "11.8",
        "",
        "#include <cudnn.h>\nvoid f() { cudnnGetConvolutionForwardAlgorithm(0); }",
    )
    said = cuvet("build", tmp_path, "--cuda", "none", "--with", "cudnn=9.1").out
    assert "no: cudnnGetConvolutionForwardAlgorithm is no longer in cuDNN 9.1" in said
    if shutil.which("nvcc"):
        words = ["build", "--json", tmp_path, "--no-compile", "--nvcc", shutil.which("nvcc")]
        assert PATCH in cuvet(*words, "--with", "cudnn=9.1").codes
        assert not {PATCH, OPEN} & set(cuvet(*words, "--with", "cudnn=7.6").codes)


def test_a_header_of_the_samples_has_to_be_found(tmp_path):
    assert ask(tmp_path, "12.4", "", "#include <helper_cuda.h>\n").codes == [OPEN]
    assert ask(tmp_path, "12.4", "-I/opt/samples/Common", "#include <helper_cuda.h>\n").codes == []
    (tmp_path / "helper_cuda.h").touch()
    assert ask(tmp_path, "12.4", "-I.", "#include <helper_cuda.h>\n").codes == []


@pytest.mark.parametrize(
    ("flags", "header", "codes"),
    [
        ("-Iext/glm", "<glm/glm.hpp>", [OPEN]),
        ("-Iext", "<glm/glm.hpp>", [OPEN]),
        ("", '"ext/glm/glm.hpp"', [OPEN]),
        ("-Iext/glm", "<zlib.h>", []),
        ("-Iext/glm", '"cuda_fp16.h"', []),
        ("", "<glm/glm.hpp>", []),
    ],
)
def test_a_submodule_that_is_not_checked_out_is_no_pass(tmp_path, flags, header, codes):
    (tmp_path / ".gitmodules").write_text('[submodule "glm"]\r\n\tpath = ext/glm\r\n')
    (tmp_path / "ext/glm").mkdir(parents=True)
    run = ask(tmp_path, "12.4", flags, f"#include {header}\n")
    assert run.codes == codes
    assert ("submodule update --init" in run.out) == bool(codes)
    (tmp_path / "ext/glm/README").touch()
    assert ask(tmp_path, "12.4", flags, f"#include {header}\n").codes == []


def test_a_plan_judges_a_large_header_afresh_where_it_matters(tmp_path):
    """Passes through such a header are kept from one course of the build to the next."""
    filler = "#if A + B\n#endif\n" * 200
    source = filler + "#if __GNUC__ < 13\n" + SYNC + "#endif\n" + kernel(WAIT)
    run = ask(tmp_path, "13.0", "-arch=sm_75", source, "--host", "gcc-12", "--gpu", "A100")
    assert run.codes == [PATCH, LOW] or run.codes == [LOW, PATCH]
    assert after_first_plan(tmp_path, run, "13.0", "--host", "gcc-12", "--gpu", "A100").codes == []
