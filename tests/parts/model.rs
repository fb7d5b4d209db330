//! A tensor as its extents and its cells in C order. Every operation copies.

#[derive(Clone)]
pub struct Dense {
    pub shape: Vec<usize>,
    pub cells: Vec<u32>,
}

impl Dense {
    pub fn tabulate(shape: &[usize], mut cell: impl FnMut(&[usize]) -> u32) -> Dense {
        let indices = |mut number: usize| {
            let mut at = vec![0; shape.len()];
            for axis in (0..shape.len()).rev() {
                (at[axis], number) = (number % shape[axis], number / shape[axis]);
            }
            at
        };
        Dense {
            shape: shape.to_vec(),
            cells: (0..shape.iter().product()).map(|number| cell(&indices(number))).collect(),
        }
    }

    pub fn rank(&self) -> usize {
        self.shape.len()
    }

    fn get(&self, at: &[usize]) -> u32 {
        self.cells[at.iter().zip(&self.shape).fold(0, |number, (index, extent)| number * extent + index)]
    }

    /// The cells at these indices of an axis.
    pub fn take(&self, axis: usize, indices: &[usize]) -> Dense {
        Dense::tabulate(&with(&self.shape, axis, indices.len()), |at| self.get(&with(at, axis, indices[at[axis]])))
    }

    pub fn put(&self, axis: usize, indices: &[usize], part: &Dense) -> Dense {
        Dense::tabulate(&self.shape, |at| match indices.iter().position(|&index| index == at[axis]) {
            Some(index) => part.get(&with(at, axis, index)),
            None => self.get(at),
        })
    }

    pub fn reshaped(&self, shape: &[usize]) -> Dense {
        assert_eq!(self.cells.len(), shape.iter().product::<usize>());
        Dense { shape: shape.to_vec(), cells: self.cells.clone() }
    }

    pub fn without(&self, axis: usize) -> Dense {
        self.reshaped(&[&self.shape[..axis], &self.shape[axis + 1..]].concat())
    }

    pub fn transposed(&self) -> Dense {
        Dense::tabulate(&[self.shape[1], self.shape[0]], |at| self.get(&[at[1], at[0]]))
    }

    pub fn map(&self, mut change: impl FnMut(u32, u32) -> u32) -> Dense {
        Dense { shape: self.shape.clone(), cells: (0..).zip(&self.cells).map(|(i, &x)| change(i, x)).collect() }
    }

    pub fn show(&self, cell: fn(u32) -> String) -> String {
        let item = |index| match self.rank() {
            1 => cell(self.cells[index]),
            _ => self.take(0, &[index]).without(0).show(cell),
        };
        format!("[{}]", (0..self.shape[0]).map(item).collect::<Vec<_>>().join(", "))
    }
}

pub fn with(numbers: &[usize], axis: usize, number: usize) -> Vec<usize> {
    [&numbers[..axis], &[number], &numbers[axis + 1..]].concat()
}
