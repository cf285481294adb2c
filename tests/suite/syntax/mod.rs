mod readings;
mod tree;
