"""Tables as pandas, R, Excel and SimVascular save them."""

import gzip

import pytest
from cases import SHORT_CAVITY

KNOTS = [(0, 0.5), (0.25, 1), (0.5, 0.25), (1, 0.5)]


def rows(form="{t},{f}", per_second=1):
    return "".join(
        form.format(i=i, n=i + 1, shuffled=7 * i % 5, t=t * per_second, f=f) + "\n" for i, (t, f) in enumerate(KNOTS)
    )


def wave(whorl, contents, name="wave.csv", status=0):
    (whorl.folder / name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return whorl.run(SHORT_CAVITY, f'boundaries.lid.waveform={{file="{name}";}}', status=status)


WAVES = {
    "Unicode Text": ("time\tfactor\n" + rows("{t}\t{f}")).replace("\n", "\r\n").encode("utf-16"),
    "big-endian UTF-16": ("\ufefftime,factor\n" + rows()).encode("utf-16-be"),
    "gzipped": gzip.compress(rows().encode()),
    "pandas": ",time,factor\n" + rows("{i},{t},{f}"),
    "pandas with tabs, after a sort": "\ttime\tfactor\n" + rows("{shuffled}\t{t}\t{f}"),
    "pandas, saved twice": ",Unnamed: 0,time,factor\n" + rows("{i},{i},{t},{f}"),
    "pandas without names": ",0,1\n" + rows("{i},{t},{f}"),
    "pandas, printed": "   time  factor\n" + rows("{i}  {t}  {f}"),
    "pandas series": ",factor\n" + rows(),
    "R's write.csv": '"","time","factor"\n' + rows('"{n}",{t},{f}'),
    "R's write.table": '"time" "factor"\n' + rows('"{n}" {t} {f}'),
    "id last": "time,factor,ID\n" + rows("{t},{f},{n}"),
    "counted samples": "Sample;Time [ms];Factor\n" + rows("{n};{t};{f}", 1000),
    "SimVascular": "4 10\n" + rows("{t} {f}"),
    "units in a second row": "time,factor\nms,-\n" + rows(per_second=1000),
    "spaces": "Time (ms)  Factor (-)\n" + rows("{t} {f}", 1000),
    "microseconds from Windows": ("t [µs],factor\n" + rows(per_second=1e6)).encode("cp1252"),
    "minutes": "TimeMin,factor\n" + rows(per_second=1 / 60),
    "seconds, and a factor with a unit": "TimeInSeconds,lift (mm)\n" + rows(),
    "a plural": "times,factors\n" + rows(),
}
WAVES |= {
    name: f"{name},factor\n" + rows(per_second=1000)
    for name in ("TimeMs", "TIMEMS", "tms", "t_ms", "time.ms", "Zeit in ms", "sinceStartMillis", "t/msec")
}


def test_one_waveform_in_every_form(whorl):
    clean = wave(whorl, rows()).hash
    assert clean != wave(whorl, rows(per_second=1000)).hash
    assert [name for name, contents in WAVES.items() if wave(whorl, contents).hash != clean] == []


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("wave.csv", "time,left,right\n" + rows("{i},{t},{f}"), "wave.csv:2: there are 3 columns"),
        ("wave.csv", rows("{i},{t},{f}"), "wave.csv:1: there are 3 columns"),
        ("wave.csv", "phase (%),factor\n" + rows(), "wave.csv:1: a column is headed"),
        ("wave.csv", "TimeMs and flow\n" + rows("{t} {f}"), "wave.csv:1: this line names a unit"),
        ("wave.flow", "5 10\n" + rows("{t} {f}"), "wave.flow:1: this counts 5 rows, and 4 follow"),
        ("wave.csv.gz", gzip.compress(rows().encode())[:-6], "cut short"),
    ],
    ids=range(6),
)
def test_unclear_waveforms(whorl, name, contents, message):
    assert message in wave(whorl, contents, name, status=2).stderr
