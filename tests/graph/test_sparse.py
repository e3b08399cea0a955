import pytest
import torch
from helpers import random_graph
from torch.testing import assert_close

from reprolib.graph import SparseMatrix, adjacency


def random_matrix(seed, shape=(5, 7)):
    random = torch.Generator().manual_seed(seed)
    rows, columns = (torch.randint(size, (20,), generator=random) for size in shape)
    values = torch.randn(20, generator=random, dtype=torch.float64)
    dense = values.new_zeros(shape).index_put((rows, columns), values, accumulate=True)
    return SparseMatrix.from_entries(rows, columns, values, shape), dense


@pytest.mark.parametrize("seed", range(5))
def test_algebra_agrees_with_dense_matrices(seed):
    (a, dense_a), (b, dense_b) = random_matrix(seed), random_matrix(seed + 10)
    left, right = torch.randn(5).double(), torch.randn(7).double()
    assert_close((a - 2 * b).to_dense(), dense_a - 2 * dense_b)
    assert_close(a.T.to_dense(), dense_a.T)
    assert_close(a.row_sums(), dense_a.sum(dim=1))
    assert_close(a.scale(left, right).to_dense(), left.diag() @ dense_a @ right.diag())
    assert_close(a @ right, dense_a @ right)
    assert_close(a @ dense_b.T, dense_a @ dense_b.T)


@pytest.mark.parametrize("shape", [(7,), (7, 3)])
def test_product_has_the_right_gradients(shape):
    a, _ = random_matrix(0)
    inputs = a.values.requires_grad_(), torch.randn(shape).double().requires_grad_()
    assert torch.autograd.gradcheck(lambda v, x: SparseMatrix(a.pattern, v.clone()) @ x, inputs)


def test_shapes_must_agree_in_a_sum():
    with pytest.raises(ValueError, match="shapes"):
        random_matrix(0)[0] + random_matrix(0, (7, 5))[0]


@pytest.mark.parametrize("mapped", [(0, None), (None, 0), (1, 2)])
def test_a_sparse_product_under_vmap(mapped):
    a = adjacency(random_graph(0, directed=True)[1], 9, dtype=torch.float64)
    shapes = [len(a.values)], [9, 2]
    for shape, dim in zip(shapes, mapped, strict=True):
        shape[dim or 0 : dim or 0] = [] if dim is None else [3]
    values, x = (torch.randn(shape).double().requires_grad_() for shape in shapes)
    ours, dense = (
        torch.vmap(lambda v, x, form=form: form(SparseMatrix(a.pattern, v)) @ x, mapped)(values, x)
        for form in (lambda m: m, SparseMatrix.to_dense)
    )
    assert_close(ours, dense)
    assert_close(*(torch.autograd.grad(z.square().sum(), (values, x)) for z in (ours, dense)))
