mod messages;
mod readings;
mod tree;
