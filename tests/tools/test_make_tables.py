from support import refusal, run, write


def test_lays_cells_out_by_size_and_marks_the_missing():
    names = ["hmm-128-10", "hmm-64-10", "hmm-64-2", "ivector-8-101"]
    cells = [write(f"{name}/cell.json", f'{{"weer": 0.0{n}, "eer": 0.005}}') for n, name in enumerate(names, 1)]
    lines = run("MakeTables", *cells).out.splitlines()
    assert "| 8 | 4.00 | 0.50 |" in lines
    assert lines[-4] == "| States | 2K = 2 | 2K = 10 |" and lines[-2:] == ["| 64 | 3.00 | 2.00 |", "| 128 | - | 1.00 |"]


def test_names_a_file_that_is_no_cell():
    assert "FAMILY-ROW-COLUMN" in refusal("MakeTables", write("other/cell.json", "{}"))
    assert "vq-4-0/cell.json is not" in refusal("MakeTables", write("vq-4-0/cell.json", "{}"))
