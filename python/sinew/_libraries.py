"""What to install when a system library is missing."""

PACKAGES = {"libOpenCL": "ocl-icd-libopencl1", "libclblast": "libclblast1", "libfmt": "libfmt-dev"}

NO_VKFFT = (
    "sinew.fft is missing, because Sinew was built without VkFFT. Install its header "
    "(on Debian or Ubuntu: apt-get install libvkfft-dev), and then install Sinew again."
)


def advice(failure: ImportError) -> str:
    """The loader's message, and how to mend its cause."""
    for library, package in PACKAGES.items():
        if library in str(failure):
            return f"{failure}. On Debian or Ubuntu, run: apt-get install {package}"
    return f"{failure}. Sinew's extension module is not usable: install it again with pip."
