"""Times the page in Chromium beside the command. It needs `make test-web` to have been run."""

import argparse
import gzip
import importlib
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MOST_MS, MOST_BYTES = 200, 1_500_000
# From the paste until the answer has been laid out.
TIMED_PASTE = """
const [text, done] = arguments, field = document.getElementById('log');
const answer = document.getElementById('answer'), start = performance.now();
new MutationObserver((_, observer) => {
    observer.disconnect();
    answer.offsetHeight;
    done(performance.now() - start);
}).observe(answer, {childList: true});
field.value = text;
field.dispatchEvent(new InputEvent('input', {inputType: 'insertFromPaste'}));
"""


def seconds(*command: object) -> float:
    start = time.perf_counter()
    subprocess.run([str(word) for word in command], stdout=subprocess.DEVNULL, check=False)
    return time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="large libraries or wheels to drop")
    parser.add_argument("--build", default="build")
    parser.add_argument("--site", type=Path, default=Path("build-web/site"))
    args = parser.parse_args()
    cuvet, site = f"{args.build}/cuvet", args.site.resolve()
    size = sum(len(gzip.compress(path.read_bytes())) for path in site.iterdir() if path.is_file())
    print(f"the page, gzipped  {size / 1e6:.2f} MB")
    sys.path.append(str(ROOT / "tests"))
    page = importlib.import_module("browser").Page(site)
    try:
        page.open()
        time.sleep(2)  # as a user finds the log
        ours, commands = [], []
        for report in sorted(ROOT.glob("tests/reports/r[0-9]*.txt")):
            text = report.read_bytes().decode(errors="replace")
            ours.append(page.driver.execute_async_script(TIMED_PASTE, text))
            commands.append(seconds(cuvet, "explain", report) * 1000)
        usual = statistics.median(ours)
        print(
            f"{len(ours)} reports: median {usual:.0f} ms, "
            f"{usual / statistics.median(commands):.1f} times the command; the first "
            f"{ours[0]:.0f} ms, the slowest {max(ours):.0f} ms, "
            f"{sum(each > MOST_MS for each in ours)} over {MOST_MS} ms"
        )
        page.go("check", gpu="H100", driver="580")
        for path in args.files:
            start = time.perf_counter()
            page.choose("check-files", path.resolve())
            taken = time.perf_counter() - start
            native = seconds(cuvet, "check", path, "--gpu=H100", "--driver=580", "--grid")
            print(
                f"{path.name}, {path.stat().st_size / 1e6:.0f} MB: {taken:.1f} s, "
                f"{taken / native:.1f} times the command; {page.find('.verdict h2').text}"
            )
    finally:
        page.close()
    return int(usual > MOST_MS or size > MOST_BYTES)


if __name__ == "__main__":
    raise SystemExit(main())
