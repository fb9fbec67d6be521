"""The files with which `docker build` makes an image of an export, with no checkout at hand.

They are a Dockerfile, the libraries' versions as they are installed here, and a wheel of comix-pl.
comix itself never reads them.
"""

import base64
import hashlib
import sys
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import comix_pl
from comix_pl.errors import ComixError

WHEEL = f"comix_pl-{comix_pl.__version__}-py3-none-any.whl"
REQUIREMENTS = "requirements.txt"
DOCKERFILE = "Dockerfile"

# What `comix predict` and `comix serve` import, for any model.
_LIBRARIES = (
    "batched fastapi filelock ftfy jinja2 lemminflect numpy openpyxl platformdirs pydantic "
    "prometheus-client pyphonetics pyyaml regex sacrebleu safetensors sentencepiece sentencex "
    "starlette tokenizers tqdm uroman uvicorn webencodings xxhash"
)
_RUNTIME_LIBRARIES = {"onnx": "onnxruntime joblib", "ctranslate2": "ctranslate2 joblib", None: ""}
_LINUX = {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix", "extra": ""}

_DOCKERFILE = """\
# docker build --tag my-model .
# docker run --publish 8000:8000 --env COMIX_TOKEN=a-secret my-model [flags of comix serve]
FROM python:{python}-slim
COPY {requirements} {wheel} /install/
RUN pip install --no-cache-dir --requirement /install/{requirements} \\
    && pip install --no-cache-dir --no-deps /install/{wheel} \\
    && useradd --create-home --uid 10001 comix
COPY --chown=10001:10001 . /model
USER 10001
EXPOSE 8000
HEALTHCHECK --start-period=30s CMD ["python", "-c", "{probe}"]
ENTRYPOINT ["comix", "serve", "/model", "--host", "0.0.0.0"]
"""
_PROBE = (
    "from http.client import HTTPConnection; server = HTTPConnection('127.0.0.1', 8000); "
    "server.request('GET', '/health'); assert server.getresponse().status == 200"
)


def write_image_files(folder: Path, runtime: str | None) -> list[Path]:
    """Write the files into an export for this runtime, which is None for a linear model."""
    versions = _installed_versions(f"{_LIBRARIES} {_RUNTIME_LIBRARIES[runtime]}".split())
    pins = "".join(f"{name}=={version}\n" for name, version in sorted(versions.items()))
    (folder / REQUIREMENTS).write_text(pins, "utf-8")
    python = "{}.{}".format(*sys.version_info)
    text = _DOCKERFILE.format(python=python, requirements=REQUIREMENTS, wheel=WHEEL, probe=_PROBE)
    (folder / DOCKERFILE).write_text(text, "utf-8")
    _write_wheel(folder / WHEEL)
    return [folder / name for name in (DOCKERFILE, REQUIREMENTS, WHEEL)]


def _installed_versions(names: Iterable[str]) -> dict[str, str]:
    """The versions of these libraries, and of all that they need on Linux."""
    wanted = list(names)
    needed = set(wanted)
    versions: dict[str, str] = {}
    while wanted:
        name = canonicalize_name(wanted.pop())
        if name in versions:
            continue
        try:
            distribution = metadata.distribution(name)
        except metadata.PackageNotFoundError as error:
            if name not in needed:  # this system does without it, and pip will choose a version
                continue
            raise ComixError(
                f"{name} is not installed, so its version cannot be pinned. In a clone of "
                'comix-pl, run: pip install ".[export]"'
            ) from error
        versions[name] = distribution.version.partition("+")[0]
        for requirement in map(Requirement, distribution.requires or ()):
            if not requirement.marker or requirement.marker.evaluate(_LINUX):
                wanted.append(requirement.name)
    return versions


def _write_wheel(path: Path) -> None:
    """Pack the running `comix_pl` by the wheel format. A build tool would need its sources."""
    package = Path(comix_pl.__file__).parent
    contents = {
        file.relative_to(package.parent).as_posix(): file.read_bytes()
        for file in sorted(package.rglob("*"))
        if file.suffix in (".py", ".yaml", ".html", ".tsv", ".typed")
    }
    installed = metadata.distribution("comix-pl")
    about = f"comix_pl-{comix_pl.__version__}.dist-info"
    texts = {
        "METADATA": f"Metadata-Version: 2.4\nName: comix-pl\nVersion: {comix_pl.__version__}\n"
        f"License-Expression: {installed.metadata['License-Expression']}\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": "[console_scripts]\ncomix = comix_pl.cli:main\n",
        "licenses/LICENSE": installed.read_text("licenses/LICENSE") or "",
    }
    contents |= {f"{about}/{name}": text.encode() for name, text in texts.items()}
    record = [f"{name},sha256={_digest(data)},{len(data)}" for name, data in contents.items()]
    contents[f"{about}/RECORD"] = "\n".join([*record, f"{about}/RECORD,,", ""]).encode()
    with ZipFile(path, "w") as wheel:
        for name, data in contents.items():
            wheel.writestr(ZipInfo(name), data, ZIP_DEFLATED)


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
